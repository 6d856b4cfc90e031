import type { RegistryTool } from '../../shared/registry.js';
import type { Deadline } from '../remote/deadline.js';
import type { Secrets } from '../remote/secrets.js';
import type { CredentialSource } from './lease.js';

/** Puts leased credentials on the first request of one call to a web API. */
export class WebSigner {
  readonly #used: string[] = [];

  constructor(
    private readonly credentials: CredentialSource | undefined,
    private readonly deadline: Deadline,
    private readonly tool: Pick<RegistryTool, 'annotations'>,
  ) {}

  /** Sets them in the request's headers. After a 401 they are renewed, and the request is sent once more if that is safe. */
  async send(request: { method: string; headers: Headers }, send: () => Promise<Response>): Promise<Response> {
    if (!this.credentials) return send();
    for (let isFirst = true; ; isFirst = false) {
      const lease = await this.deadline.beforeDispatch(this.credentials());
      for (const [name, value] of Object.entries(lease.headers ?? {})) {
        request.headers.set(name, value);
        this.#used.push(value);
      }
      const response = await send();
      if (response.status !== 401 || !lease.discard) return response;
      lease.discard();
      if (!isFirst || !this.#canRepeat(request.method, response)) return response;
      await response.body?.cancel();
    }
  }

  addTo(secrets: Secrets): Secrets {
    secrets.addLeased(this.#used);
    return secrets;
  }

  /** A 401 with no challenge may have come from behind the service, after a part of the work was done. */
  #canRepeat(method: string, { headers }: Response): boolean {
    return method === 'GET' || this.tool.annotations.idempotentHint || headers.has('www-authenticate');
  }
}
