- why: A date in the layout's order reads back with day and month swapped under the other `date_order`.
  script: commands.sh
  was: '"LOAD","03/04/2026 09:00"'
  now: '"LOAD","2026-04-03T09:00"'
