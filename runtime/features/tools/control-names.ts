const NAMES = new Set(['tb_help', 'tb_list_nodes', 'tb_search', 'tb_call', 'tb_device_operations']);

/** For telemetry, which must tell the gateway's own tools from a name that a caller made up. */
export function isControlName(name: string): boolean {
  return NAMES.has(name);
}
