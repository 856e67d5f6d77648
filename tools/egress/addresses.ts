import { BlockList, isIP } from 'node:net';
import { hostMatcher } from './hosts.ts';

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

/** An IPv4 range also holds its addresses as IPv6 writes them: mapped, which BlockList knows, and through NAT64. */
function ranges(entries: string[]): (address: string) => boolean {
  const list = new BlockList();
  for (const entry of entries) {
    const [address = '', given] = entry.split('/');
    const family = familyOf(address);
    const bits = Number(given ?? (family === 'ipv6' ? 128 : 32));
    list.addSubnet(address, bits, family);
    if (family === 'ipv4') list.addSubnet(`64:ff9b::${address}`, 96 + bits, 'ipv6');
  }
  return (address) => list.check(address.replace(/%.*/, ''), familyOf(address));
}

/** Where clouds hand a machine its credentials: the link-local ranges, and the two services that sit outside them. */
const isLinkLocal = ranges(['169.254.0.0/16', 'fe80::/10', 'fd00:ec2::254', '100.100.100.200']);
const isPrivate = ranges([
  ...['0.0.0.0/8', '10.0.0.0/8', '100.64.0.0/10', '127.0.0.0/8', '172.16.0.0/12', '192.0.0.0/24', '192.168.0.0/16'],
  ...['198.18.0.0/15', '224.0.0.0/3', '::/96', '64:ff9b:1::/48', '2002::/16', 'fc00::/7', 'fec0::/10', 'ff00::/8'],
]);
const isPublic = (address: string): boolean => !isPrivate(address) && !isLinkLocal(address);

/** No outsider can own such a name, so whoever writes one means a private address. */
const isInternalName = (name: string): boolean =>
  /^[^.]+\.?$|\.(localhost|internal|local|svc|lan|home\.arpa)\.?$/.test(name);

export interface AddressRules {
  /** Whether a DNS answer for a permitted name may be used. */
  mayResolve: (name: string, address: string) => boolean;
  /** Whether a name or an address that only a remote party has named may be tried. */
  mayFollow: (host: string) => boolean;
}

/** `entries` is `egress.private`. */
export function addressRules(entries: string[]): AddressRules {
  const isRange = (entry: string): boolean => isIP(entry.replace(/\/\d+$/, '')) !== 0;
  const isListedAddress = ranges(entries.filter(isRange));
  const names = entries.filter((entry) => !isRange(entry)).map(hostMatcher);
  const isListedName = (name: string): boolean => names.some(({ hasName }) => hasName(name));
  const isOpen = (address: string): boolean => isPublic(address) || isListedAddress(address);
  return {
    mayResolve: (name, address) =>
      isOpen(address) || (!isLinkLocal(address) && (isInternalName(name) || isListedName(name))),
    mayFollow: (host) => (isIP(host) ? isOpen(host) : !isInternalName(host) || isListedName(host)),
  };
}
