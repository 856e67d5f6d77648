# See docs/operating/configuration.md. Put the values of any variables that it reads in ../tollgate.env.
public_url: http://127.0.0.1:7411
files: { root: /workspace }
