# The checks that fail or warn, as scenario:check, by protocol revision and reason. An entry that passes fails the test.

"2025-11-25":
  Needs completion.:
    - completion-complete:completion-complete
  Needs elicitation on 2025 HTTP, which takes a session.:
    - elicitation-sep1034-defaults:elicitation-sep1034-general
    - elicitation-sep1330-enums:elicitation-sep1330-general
    - tools-call-elicitation:tools-call-elicitation
  Needs logging.:
    - logging-set-level:logging-set-level
    - tools-call-with-logging:tools-call-with-logging
  Needs prompts.:
    - prompts-get-embedded-resource:prompts-get-embedded-resource
    - prompts-get-simple:prompts-get-simple
    - prompts-get-with-args:prompts-get-with-args
    - prompts-get-with-image:prompts-get-with-image
    - prompts-list:prompts-list
  Needs resources.:
    - resources-list:resources-list
    - resources-read-binary:resources-read-binary
    - resources-read-text:resources-read-text
    - resources-subscribe:resources-subscribe
    - resources-templates-read:resources-templates-read
    - resources-unsubscribe:resources-unsubscribe
  Needs sampling.:
    - tools-call-sampling:tools-call-sampling

"2026-07-28":
  Needs completion.:
    - completion-complete:completion-complete
  Needs prompts.:
    - caching:sep-2549-prompts-list-caching-hints
    - input-required-result-non-tool-request:sep-2322-non-tool-incomplete
    - prompts-get-embedded-resource:prompts-get-embedded-resource
    - prompts-get-simple:prompts-get-simple
    - prompts-get-with-args:prompts-get-with-args
    - prompts-get-with-image:prompts-get-with-image
    - prompts-list:prompts-list
  Needs resources.:
    - caching:sep-2549-resources-list-caching-hints
    - caching:sep-2549-resources-templates-list-caching-hints
    - resources-list:resources-list
    - resources-read-binary:resources-read-binary
    - resources-read-text:resources-read-text
    - resources-templates-read:resources-templates-read
    - sep-2164-resource-not-found:sep-2164-error-code
    - sep-2164-resource-not-found:sep-2164-data-uri
  Needs roots.:
    - input-required-result-basic-list-roots:sep-2322-list-roots-incomplete
  Needs sampling and roots beside elicitation.:
    - input-required-result-multiple-input-requests:sep-2322-multiple-inputs-incomplete
  Needs sampling.:
    - input-required-result-basic-sampling:sep-2322-sampling-incomplete
    - input-required-result-capability-check:sep-2322-respect-client-capabilities
  Needs sampling. The error is the right one, but the check wants it to name sampling and not elicitation.:
    - server-stateless:sep-2575-server-rejects-undeclared-capability
