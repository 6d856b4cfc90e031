# The checks that fail or warn, as scenario:check, by protocol revision and reason. An entry that passes fails the test.

"2025-11-25":
  Needs completion.:
    - completion-complete:completion-complete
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
