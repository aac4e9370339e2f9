import type { Mark } from "../api/types";
import type { Tone } from "../design/controls";
import type { IconName } from "../design/Icon";

export const markLooks: Record<Mark["kind"], { tone: Tone; icon: IconName }> = {
  down: { tone: "bad", icon: "fault" },
  partition: { tone: "bad", icon: "fault" },
  alarm: { tone: "warn", icon: "warning" },
  election: { tone: "info", icon: "leader" },
  change: { tone: "info", icon: "clock" },
};
