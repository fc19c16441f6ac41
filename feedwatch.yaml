# The feed that `npx cdk deploy` watches. As it stands: US minute bars, uploaded to a new bucket.
# docs/deploying.md describes every key under `deploy`.
name: feedwatch
calendar: nyse

# docs/destinations.md has Teams, PagerDuty, webhooks and routes.
# destinations:
#   data-team:
#     type: slack
#     url: { env: SLACK_URL, secret: feedwatch/slack-webhook }

deploy:
  # A minute's files are due this long after the minute ends.
  expectedDelay: 15s

  # email:
  #   to: [oncall@example.com]

  # To watch a bucket that you already have:
  # bucket:
  #   name: my-market-data
  # prefix: bars/
