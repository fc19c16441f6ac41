# One series: New York's taxi passengers, every 30 minutes.
name: taxi
words: { entity: series, record: reading }
period: 30m
# The stamps have no zone and every day has 48 of them, so they are read as a clock that never changes.
timezone: UTC
calendar: always
fields:
  passengers: { column: value, type: integer, min: 0 }
