# Minute bars from India's National Stock Exchange: the minute-bar preset on another calendar.
name: nse
timezone: Asia/Kolkata
calendar:
  name: weekdays
  open: "09:15"
  close: "15:30"
  closed: [2016-09-05]
