display_information:
  name: pinpage
  description: Ask a document a question. Get the answer with its page.
features:
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: pinpage
    always_online: true
oauth_config:
  scopes:
    bot:
      - app_mentions:read # receive mentions
      - im:history # receive direct messages
      - files:read # download documents
      - chat:write # reply
      - files:write # show the highlighted passage
settings:
  event_subscriptions:
    request_url: https://pinpage.example.com/slack/events
    bot_events:
      - app_mention
      - message.im
      - file_deleted # delete pinpage's copy
