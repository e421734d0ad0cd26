engrams:
  - id: ENG-2026-08-03-001
    status: active
    type: procedural
    scope: project:orchard
    statement: Warm the café menu's cache after each release.
    domain: orchard.menu
    tags: &tags [cache, no]
    commitment: leaning
    activation: {retrieval_strength: 0.75, frequency: 4, last_accessed: 2026-08-10}
    mood: sunny
  - id: ENG-2026-08-03-001
    status: retired
    type: behavioral
    scope: team:kitchen
    statement: Clear the cache by hand.
    tags: *tags
  - id: ENG-2026-0804-002
    status: active
    type: terminological
    scope: global
    statement: A basket is an order that is not yet paid.
