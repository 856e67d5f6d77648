import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseConfig } from '../../core/config/parse.ts';
import { all, BLOCKS, fileOf, isRun, kindOf, NOT_RUN, PAGES, read } from './pages.ts';

const NOT_RUN_BLOCKS = BLOCKS.filter((block) => !isRun(block));

it('gives no reason for a block that is gone', () => {
  expect(NOT_RUN.filter(([pattern]) => !BLOCKS.some(({ text }) => pattern.test(text)))).toEqual([]);
});

it.each(NOT_RUN_BLOCKS.filter((block) => kindOf(block) === 'config'))('shows a valid config in $page', ({ text }) => {
  const environment = Object.fromEntries(all(text, /\$\{(\w+)\}/g).map((name) => [name, 'x'.repeat(32)]));
  expect(() => parseConfig(text, environment)).not.toThrow();
});

it.each(NOT_RUN_BLOCKS.filter(fileOf))('quotes an example’s file as it is, in $page', (block) => {
  expect(read(fileOf(block))).toContain(block.text.replace(/.*\n/, ''));
});

it('names only npm scripts that exist', () => {
  const { scripts } = JSON.parse(read('package.json'));
  expect(PAGES.flatMap((page) => all(read(page), /npm run ([\w:]+)/g)).filter((name) => !scripts[name])).toEqual([]);
});

it('lists every page in the README', () => {
  expect(PAGES.slice(1).filter((page) => !read('README.md').includes(`](${page})`))).toEqual([]);
});

it('links only to files and headings that exist', () => {
  const anchors = (page: string) =>
    all(read(page), /^#+ (.*)/gm).map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = PAGES.flatMap((page) =>
    all(read(page), /\]\((?!https?:)([^)]+)\)/g)
      .filter((link) => {
        const [file, anchor] = link.split('#');
        const target = file ? join(dirname(page), file) : page;
        return !existsSync(target) || (anchor && !anchors(target).includes(anchor));
      })
      .map((link) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});
