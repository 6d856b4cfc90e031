# yaml-language-server: $schema=./node_modules/toolwright/schemas/config.schema.json
sources: [tools]
out: generated
# The argument that chooses how a device call is delivered. Anthropic's API refuses the default, "~delivery".
deliveryKey: _delivery
nodes:
  text: Tools that work on text.
