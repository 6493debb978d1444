# What a stateless server of tools and prompts does not do.
server:
  - server-sse-multiple-streams:server-sse-multiple-streams-session # a warning that there is no session id
  - logging-set-level # the logging capability is not declared
  - completion-complete # the completions capability is not declared

  # A request gets one JSON answer, so nothing can be sent before it.
  - tools-call-with-logging # log messages
  - tools-call-with-progress # progress notifications
  - tools-call-sampling # a request for the client's model
  - tools-call-elicitation # a request for the person's input
  - elicitation-sep1034-defaults # such a request, with defaults
  - elicitation-sep1330-enums # such a request, with choices

  # The resources capability is not declared: data is read through tools.
  - resources-list
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  - resources-subscribe
  - resources-unsubscribe
