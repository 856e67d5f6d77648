/** An entry without a port stands for the scheme's own; `*.example.com` for every subdomain. */
export function hostMatcher(entry: string): {
  namesPort: boolean;
  hasName: (hostname: string) => boolean;
  test: (url: URL) => boolean;
} {
  const [, wildcard, host = '', port] = /^(\*\.)?(.*?)(?::(\d+))?$/.exec(entry) ?? [];
  const hostname = URL.parse(`http://${host}`)?.hostname ?? host;
  const hasName = (name: string): boolean => (wildcard ? name.endsWith(`.${hostname}`) : name === hostname);
  return {
    namesPort: port !== undefined,
    hasName,
    test: (url) => hasName(url.hostname) && (port === undefined ? url.port === '' : portOf(url) === port),
  };
}

export const portOf = (url: URL): string => url.port || (url.protocol === 'https:' ? '443' : '80');

/** A URL puts brackets around an IPv6 address, and sockets take it without. */
export const bareHost = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, '');
