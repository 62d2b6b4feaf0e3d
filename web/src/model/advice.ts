// What to do about a problem. The messages of those that are not here say it themselves.
export const ADVICE: Partial<Record<string, string>> = {
  switch_missing: "Check its power. If it was taken out for good, accept the change.",
  trunk_missing: "Reseat or replace the cable. If it was taken out for good, accept the change.",
  cable_moved: "Plug it back into its port, or accept the change if it was meant.",
  link_degraded:
    "Reseat the cable and clean its ends, or replace it. Accept the change if that rate was meant.",
  rail_missing: "Check the card and its cable. Jobs on this host lack a rail until then.",
  rail_on_wrong_leaf: "Plug the card back into its rail's leaf, or accept the change if it was meant.",
  bad_cable: "Replace it soon. It stays in use because its switch cannot spare it.",
  bad_host_cable: "Move jobs off the host, and replace its cable. Weft never takes a host's link down.",
  auto_drain_stopped: "Look for a common cause, such as heat or a switch, and drain by hand what must go.",
  cable_drained: "Replace it when convenient. No traffic crosses it.",
  module_alarm: "Check the cooling, and clean or replace the module.",
  links_held: "Enable each when the work on it is done.",
  link_flapping: "Reseat or replace the cable.",
  held_link_in_use: "Restore another path before you unplug it.",
  silent_node: "Check the device's firmware, or restart it.",
  duplicate_guid: "Give one of the two another GUID.",
  local_port_down: "Check the cable of the manager's own port.",
  local_port_silent: "Check the card and the driver of the manager's own machine.",
  state_not_saved: "Free some space in the state folder, or correct its permissions.",
  settings_refused: "Correct weft.yaml, and run weftctl reload.",
  master_silent: "Check weftd on the master. A standby takes over by itself.",
};

/** The problems that "accept" ends. */
export const CABLING_FAULTS = [
  "switch_missing",
  "trunk_missing",
  "cable_moved",
  "link_degraded",
  "rail_missing",
  "rail_on_wrong_leaf",
];
