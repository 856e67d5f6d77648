// What the hand-written peers share: their three calls, and their two routes.
import { get } from 'node:http';
import express from 'express';

const { WORLD, PORT } = process.env;

const visit = (path) =>
  new Promise((resolve, reject) =>
    get(`${WORLD}/${path}`, (answer) => answer.resume().once('end', resolve)).once('error', reject),
  );

export const calls = {
  read: () => visit('read'),
  card: (key) => visit(`card/${key}/${encodeURIComponent(`http://127.0.0.1:${PORT}/approve/${key}`)}`),
  write: (key) => visit(`write/${key}`),
};

export function serve({ start, approve }) {
  const app = express();
  app.post('/start/:reads', express.json(), ({ body, params }, response) =>
    start(body.input.key, Number(params.reads)).then(() => response.end()),
  );
  app.post('/approve/:key', express.json(), ({ params }, response) => approve(params.key).then(() => response.end()));
  app.listen(Number(PORT), '127.0.0.1');
}
