# From the repository's root: docker build -f infra/Dockerfile -t tollgate .
# Debian and not Alpine, as Temporal's core needs glibc.

FROM node:26-trixie AS build
WORKDIR /src
COPY package.json package-lock.json .npmrc ./
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build

FROM node:26-trixie AS packages
WORKDIR /src
COPY package.json package-lock.json .npmrc infra/slim ./
RUN npm ci --omit=dev --ignore-scripts --no-audit --no-fund
# The optional runtime of local embeddings, which nobody could install into a running container.
COPY --from=build /src/node_modules/@huggingface/tokenizers node_modules/@huggingface/tokenizers
COPY --from=build /src/node_modules/onnxruntime-common node_modules/onnxruntime-common
COPY --from=build /src/node_modules/onnxruntime-web node_modules/onnxruntime-web
RUN sh slim

FROM node:26-trixie-slim
# Temporal's core trusts the system's roots, and the slim image has none.
COPY --from=packages /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
WORKDIR /opt/tollgate
COPY --from=packages /src/package.json ./
COPY --from=packages /src/node_modules node_modules
COPY --from=build /src/dist dist
COPY examples/starter examples/starter
# The second link lets a team's own module import `tollgate` from wherever it is mounted.
RUN mkdir /node_modules /etc/tollgate \
  && ln -s /opt/tollgate/dist/cli/main.js /usr/local/bin/tollgate \
  && ln -s /opt/tollgate /node_modules/tollgate \
  && echo 'files: { root: /workspace }' >/etc/tollgate/tollgate.yaml \
  && install -d -o node -g node /var/lib/tollgate /workspace

ENV NODE_ENV=production \
  HOME=/var/lib/tollgate \
  TOLLGATE_CONFIG=/etc/tollgate/tollgate.yaml \
  TOLLGATE_DATA_DIR=/var/lib/tollgate/data
# The user `node`, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
WORKDIR /var/lib/tollgate
EXPOSE 7411
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:7411/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["tollgate"]
CMD ["serve", "--host", "0.0.0.0"]
