import { join } from 'node:path';
import { expect, test } from 'vitest';
import { flagOf } from '../../../runtime/shared/host-options.js';
import { temporaryDirectory, writeFiles } from '../../support/project.js';
import { toolAt } from '../../support/registry.js';
import { hosted } from './support.js';

const folder = temporaryDirectory();
writeFiles(folder, {
  plain: 'hush-hush\n',
  windows: '\ufeffhush-hush\r\n',
  empty: '\n',
  utf16: Buffer.from('\ufeffa', 'utf16le'),
});
const show = toolAt('show', { execute: (_input, { context }) => context });
const secret = { secret: true };

async function optionsOf(option, env, given) {
  const served = hosted([show], { options: { it: { env: 'IT', ...option } } }, { env, host: { options: given } });
  await served.gateway.ready();
  return (await served.call('show')).body.options;
}

test.each([
  [{ default: 'c' }, { IT: 'b' }, { it: 'a' }, 'a'],
  [{ default: 'c' }, { IT: 'b' }, {}, 'b'],
  [{ default: 'c' }, { IT: '' }, {}, 'c'],
  [{}, {}, {}, undefined],
  [{ type: 'boolean' }, {}, {}, false],
  [{ type: 'boolean' }, { IT: 'TRUE' }, {}, true],
  [{ type: 'boolean', default: true }, { IT: '0' }, {}, false],
  [{ type: 'number' }, { IT: '-1.5' }, {}, -1.5],
  [{ type: 'integer', required: true }, {}, { it: 0 }, 0],
  [{ list: true }, {}, {}, []],
  [{ list: true }, { IT: 'a, b,' }, {}, ['a', 'b']],
  [{ list: true }, {}, { it: ['a,b'] }, ['a,b']],
  [{ list: true, type: 'integer', choices: [1, 2] }, { IT: '2,1' }, {}, [2, 1]],
  [secret, { IT_FILE: join(folder, 'plain') }, {}, 'hush-hush'],
  [secret, { IT_FILE: join(folder, 'windows') }, {}, 'hush-hush'],
  [{}, { IT_FILE: join(folder, 'plain') }, {}, undefined],
])('%j with %j and %j', async (option, env, given, expected) => {
  expect((await optionsOf(option, env, given)).it).toEqual(expected);
});

test.each([
  [{ required: true }, {}, {}, 'The option it is required. Give host.options.it, or set IT.'],
  [{ required: true, ...secret }, { IT: '' }, {}, 'or set IT or IT_FILE.'],
  [{ required: true, list: true }, { IT: ',' }, {}, 'The option it is required.'],
  [{ type: 'boolean' }, { IT: 'maybe' }, {}, 'IT must be true or false, not "maybe".'],
  [{ type: 'number' }, { IT: '12px' }, {}, 'IT must be a number, not "12px".'],
  [{ type: 'number' }, { IT: '9007199254740993' }, {}, 'IT must be a number'],
  [{ type: 'integer' }, {}, { it: 1.5 }, 'host.options.it must be a whole number.'],
  [{ choices: ['eu', 'us'] }, { IT: 'uk' }, {}, 'IT must be one of "eu", "us", not "uk".'],
  [{}, {}, { other: 1 }, "host.options.other is not one of the host module's options."],
  [secret, { IT: 'a', IT_FILE: 'b' }, {}, 'Both IT and IT_FILE are set.'],
  [secret, { IT_FILE: 'hush-hush' }, {}, /^The file that IT_FILE names cannot be read \(ENOENT\)\.$/],
  [secret, { IT_FILE: join(folder, 'empty') }, {}, 'is empty'],
  [secret, { IT_FILE: join(folder, 'utf16') }, {}, 'is not UTF-8'],
])('%j with %j and %j is refused', async (option, env, given, message) => {
  await expect(optionsOf(option, env, given)).rejects.toThrow(message);
});

test('every problem is named at once', async () => {
  const definition = {
    options: { a: { required: true }, b: { required: true } },
    args: { name: 'folder', required: true },
  };
  await expect(hosted([show], definition).gateway.ready()).rejects.toThrow(/option a .*\n.*option b .*\n.*one folder/);
});

test('names become flags', () => {
  expect(['readOnly', 'baseURL', 'allowedIPs', 'awsS3Bucket', 'myAPIKey'].map(flagOf)).toEqual([
    ...['--read-only', '--base-url', '--allowed-ips', '--aws-s3-bucket', '--my-api-key'],
  ]);
});
