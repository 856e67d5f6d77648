// Stands between Tollgate and a Power Automate flow, which cannot sign. See docs/deciding/relays.md.
import { createHash, createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { approvalCard, noticeCard } from './card.mjs';

const { TOLLGATE_RELAY_SECRET: secret, TEAMS_FLOW_URL: flowUrl, TEAMS_TENANT_ID: tenantId } = process.env;
const { RELAY_HOST: host = '127.0.0.1', RELAY_PORT: port = 8788, RELAY_DATA: folder = '.teams-relay' } = process.env;
let publicUrl = process.env.RELAY_PUBLIC_URL?.replace(/\/+$/, '');
if (!secret || !flowUrl || !tenantId) {
  console.error('Set TOLLGATE_RELAY_SECRET, TEAMS_FLOW_URL and TEAMS_TENANT_ID.');
  process.exit(2);
}

const seconds = () => Math.floor(Date.now() / 1000);
const sha256 = (text) => createHash('sha256').update(text).digest();
const sign = (t, body) => `t=${t},v1=${createHmac('sha256', secret).update(`${t}.`).update(body).digest('hex')}`;
const refusal = (status, message) => Object.assign(new Error(message), { status });

// Tollgate sends a dispatch once, so open cards are kept on disk. A file's time is its gate's expiry.
mkdirSync(folder, { recursive: true, mode: 0o700 });
const fileOf = (token) => join(folder, `${sha256(token).toString('hex')}.card`);

function forgetExpired() {
  for (const name of readdirSync(folder).filter((one) => one.endsWith('.card'))) {
    if (statSync(join(folder, name)).mtimeMs < Date.now() - 86_400_000) rmSync(join(folder, name));
  }
}

async function post(url, body, headers) {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body,
    redirect: 'manual',
    signal: AbortSignal.timeout(20_000),
  });
  return { status: response.status, text: await response.text() };
}

async function callFlow(request) {
  const { status } = await post(flowUrl, JSON.stringify(request));
  // Tollgate tries again after a 503, and shows a 424 on the approval.
  const passing = status >= 500 || status === 408 || status === 429;
  if (status >= 300) throw refusal(passing ? 503 : 424, `The flow answered ${status}.`);
}

const tell = (words) => callFlow({ card: noticeCard(words), wait: false });

/** Teams takes one response to a card, so each card gets a token that answers its gate once. */
async function ask(dispatch, note) {
  const token = randomBytes(32).toString('hex');
  writeFileSync(fileOf(token), JSON.stringify(dispatch), { mode: 0o600 });
  utimesSync(fileOf(token), new Date(), new Date(dispatch.expires_at));
  await callFlow({ card: approvalCard(dispatch, note), wait: true, callback_url: `${publicUrl}/responses`, token });
}

function parse(bytes) {
  try {
    return JSON.parse(bytes) ?? {};
  } catch {
    throw refusal(400, 'The body is not JSON.');
  }
}

function receiveDispatch(bytes, { 'x-draftcat-signature': given = '' }) {
  const t = Number(/^t=(\d+),/.exec(given)?.[1]);
  if (!(Math.abs(seconds() - t) <= 300 && timingSafeEqual(sha256(given), sha256(sign(t, bytes)))))
    throw refusal(401, 'A dispatch was not signed with the secret, or the clocks differ.');
  const dispatch = parse(bytes);
  forgetExpired();
  return dispatch.actions.length > 0 ? ask(dispatch) : tell(dispatch.draft.body);
}

/** Teams vouches for the responder. The card's data is whatever their client chose to send. */
function identityOf(responder, approvers = []) {
  const same = (a, b) => typeof a === 'string' && a.toLowerCase() === b.toLowerCase();
  if (!same(responder?.tenantId, tenantId)) return undefined;
  const names = [responder.objectId, responder.userPrincipalName, responder.email];
  return approvers.find((approver) => names.some((name) => same(name, approver)));
}

async function forward(dispatch, { responder, data }) {
  const { protocol, approval_id, payload_hash, callback, actions, approvers, pipeline, step } = dispatch;
  const closed = () => tell(`${pipeline} / ${step} was already decided or has expired. That answer did not count.`);
  if (Date.now() >= Date.parse(dispatch.expires_at)) return closed();
  const id = identityOf(responder, approvers);
  if (!id) return ask(dispatch, 'The last answer came from someone who may not decide this.');

  const body = JSON.stringify({
    ...{ protocol, approval_id, payload_hash, nonce: callback.nonce, decided_at: new Date().toISOString() },
    ...{ decision: data?.verb, adjust_text: data?.text, approver: { id, channel: 'teams' } },
  });
  const headers = { 'x-hitl-protocol': protocol, 'x-draftcat-signature': sign(seconds(), body) };
  const { status, text } = await post(callback.url, body, headers);
  if (status === 409 || status === 410) return closed();
  if (status === 400 || status === 403)
    return ask(dispatch, `Tollgate refused the answer of ${id}. To send it back, say what should change.`);
  if (status !== 200) throw refusal(503, `Tollgate answered ${status}.`);

  const { resolved, collected, required, note } = JSON.parse(text);
  if (resolved) return;
  // Any other note means that the relay's word no longer counts here, except to reject.
  const counts = !note || note === 'duplicate approver';
  const left = counts ? actions : actions.filter(({ verb }) => verb === 'skip');
  return ask({ ...dispatch, quorum: { collected, required }, actions: left }, counts ? `${id} has approved.` : note);
}

const underWay = new Set();

/** The token is spent only once all has gone well, so that the flow can try again. */
async function receiveResponse(bytes) {
  const { token, response } = parse(bytes);
  const file = typeof token === 'string' && fileOf(token);
  if (!file || !existsSync(file)) throw refusal(403, 'A response had an unknown or spent token.');
  if (underWay.has(file)) throw refusal(429, 'A response came twice at once.');
  underWay.add(file);
  try {
    await forward(JSON.parse(readFileSync(file, 'utf8')), response ?? {});
    rmSync(file, { force: true });
  } finally {
    underWay.delete(file);
  }
}

async function receive(request) {
  const route = { '/hitl': receiveDispatch, '/responses': receiveResponse }[request.url];
  if (!route || request.method !== 'POST') return route ? 405 : 404;
  const chunks = [];
  let size = 0;
  for await (const chunk of request) if ((size += chunk.length) <= 1 << 20) chunks.push(chunk);
  if (size > 1 << 20) return 413;
  await route(Buffer.concat(chunks), request.headers);
  return 202;
}

const server = createServer(async (request, response) => {
  const status = await receive(request).catch((error) => {
    console.error(error.message);
    return error.status ?? 503;
  });
  response.writeHead(status).end();
});
server.listen(Number(port), host, () => {
  const url = `http://${host}:${server.address().port}`;
  publicUrl ??= url;
  console.log(`Listening on ${url}`);
});
