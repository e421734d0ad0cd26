- id: EP-1785744000000-ab12
  summary: Moved the café's menu to the new cache.
  timestamp: 2026-08-03T08:00:00.000Z
  agent: claude
  session_id: s1
  tags: [cache]
