name: notes
openapi: openapi.json
multi_tenant: true
key_prefixes: {key: note}
paths: {rest: /api}
notice: Notes are "data".
instructions: Keep notes short.
scopes:
  notes:read: {description: Read notes}
  notes:write: {description: Change notes}
operations:
  list_notes: {scopes: "notes:read"}
  get_note: {scopes: "notes:read"}
  get_stats: {scopes: "notes:read and notes:write"}
  create_note:
    scopes: notes:write
    arguments: {text: {aliases: [message]}}
  replace_note: {scopes: "notes:write", limit: 3/m}
  delete_note: {scopes: "notes:write", tool: true}
  upload_file: {scopes: "notes:write"}
  download_file: {scopes: "notes:read"}
  get_health: {route: GET /api/health, scopes: any, timeout: 300ms}
  get_report: {route: GET /api/report, scopes: any, timeout: 5m}
prompts:
  summarize:
    arguments: {topic: {required: true}}
    text: Summarize the notes on {{.topic}}.
