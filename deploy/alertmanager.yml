# Shows the alerts on Alertmanager's page and notifies no one. Add your pager to the receiver.
route:
  receiver: nobody
  group_by: [alertname, model]

receivers:
  - name: nobody

# A sensor that strayed and then died is one incident.
inhibit_rules:
  - source_matchers: [alertname = EscalierSensorStrayed]
    target_matchers: [alertname = EscalierSensorSilent]
    equal: [group, model, sensor]
