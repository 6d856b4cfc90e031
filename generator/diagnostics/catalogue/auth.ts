import type { Catalogue } from './entry.js';

export const authCodes = {
  'grant-unmatched': {
    severity: 'error',
    summary: 'A glob in the `allow` or `deny` of a grant matches no enabled entry.',
    consequence: 'Callers would lack what the grant was meant to allow, or keep what it was meant to deny.',
    fix: 'Correct the glob, or remove it. `*` stays within one segment of a path, and `**` crosses segments.',
    example: { language: 'yaml', wrong: 'deny: [billing/prune]', right: 'deny: [billing/purge]' },
  },
  'grant-permission-unused': {
    severity: 'error',
    summary: 'A grant gives a permission that no enabled entry needs.',
    consequence: 'If it is misspelt, the entries that need the real permission stay hidden.',
    fix: 'Correct the permission, or remove it. If only your code checks it, with `hasPermission`, add a `toolwright-ignore` comment.',
    example: { language: 'yaml', wrong: 'permissions: [read invoice]', right: 'permissions: [read invoices]' },
  },
  'credentials-missing': {
    severity: 'error',
    fixed: true,
    summary:
      'An `auth` setting names credentials that the configuration lacks, or relies on a `credentials` hook that the host module lacks.',
    consequence: 'Every call would fail with `unavailable`.',
    fix: 'Add the name under `credentials` in the configuration.',
  },
} satisfies Catalogue;
