# yaml-language-server: $schema=../node_modules/toolwright/schemas/manifest.schema.json
id: text/count_words
description: Counts the words in a text.
defaultConfiguration: { enabled: true }
readOnly: true
destructive: false
openWorld: false
permission: []
handler: ./text.ts#countWords
