extends: moves
headers:
  booking: {column: [note, voyage], before: "-", after: " ", drop: "."}
  condition: {column: note, nth: 1}
skip_rows: {move: [GATE-IN]}
