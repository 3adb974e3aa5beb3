# Alerts on what `ebsk8s slots --format prometheus` prints. Renew that every few minutes.
groups:
  - name: ebsk8s-slots
    rules:
      # A node that is merely full is no fault: the scheduler sends the next pod elsewhere.
      - alert: EBSNodeOutOfSafeSlots
        expr: ebsk8s_node_slots_used >= ebsk8s_node_slots_safe and ebsk8s_node_slots_advertised > ebsk8s_node_slots_safe
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.node }} has used its safe slots and advertises more, so its next volume may not attach."

      # Raise the threshold to the volumes of your fullest node, if a zone must absorb the loss of one.
      - alert: EBSZoneLowOnSlots
        expr: ebsk8s_zone_slots_free < 3
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The running nodes of {{ $labels.zone }} have room for {{ $value }} more EBS volumes."

      # The alerts above cannot fire for a node or a zone whose figures are unknown.
      - alert: EBSSlotsUnknown
        expr: ebsk8s_node_slots_unknown == 1
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "The free slots of {{ $labels.node }} are unknown. ebsk8s slots says why."

      - alert: EBSSlotsStale
        expr: time() - ebsk8s_slots_timestamp_seconds > 1800 or absent(ebsk8s_slots_timestamp_seconds)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "ebsk8s slots has not reported for a while."
