# The headings of COARRI messages, for an ocean flow. It makes this sheet itself, and shows it in cases.
columns:
  - {name: report_message, width: 60, required: true}
  - {name: report_sender}
  - {name: report_number}
  # RFF ACW: the report that this message corrects.
  - {name: report_reference}
  - {name: report_function, values: ["1", "2", "3", "4", "5", "7", "9", "31"], required: true}
  # These four order a sender's messages: DTM 137, UNB's time and reference, and the place in the interchange.
  - {name: report_issued, type: date}
  - {name: report_sent, type: date}
  - {name: report_interchange}
  - {name: report_position}
  - {name: report_containers, values: [Y, N], required: true}
  # These three tell apart reports that share a number.
  - {name: report_move}
  - {name: report_vessel}
  - {name: report_voyage}
