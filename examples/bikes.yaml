# Bicycle counters that report every 15 minutes, day and night: a folder for each counter, a file for each month.
name: bikes
words: { entity: counter, record: reading }
period: 15m
timezone: Europe/Berlin
calendar: always
fields:
  # Each counter names this column after itself.
  bikes: { column: 2, type: integer, min: 0 }
input:
  entity: folder
  # When the clocks go back, the files hold the repeated hour only once.
  repeatedHour: first
incidents:
  # One counter that is out for an hour or two is for the digest.
  graveAfter: 12h
