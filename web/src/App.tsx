// The frame around all views.
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { clockTime, inWords } from "./model/format";
import { ActionDialog } from "./parts/ActionDialog";
import { Banners } from "./parts/Banners";
import { Empty, Facts, Pill } from "./parts/basics";
import { Refused } from "./parts/Loaded";
import { PastBar, TimeButton } from "./parts/TimeControl";
import { address, href } from "./state/address";
import { caller, isLost, isTenant, status } from "./state/connection";
import { signOutEverywhere, token } from "./state/session";
import { switchTheme, theme } from "./state/theme";
import { isLive, past, span } from "./state/when";
import { Cables } from "./views/Cables";
import { EventLog } from "./views/EventLog";
import { HostView, Hosts } from "./views/Hosts";
import { JobView, Jobs } from "./views/Jobs";
import { Links } from "./views/Links";
import { LinkView } from "./views/LinkView";
import { MapView } from "./views/MapView";
import { healthOf, Overview } from "./views/Overview";
import { SignIn } from "./views/SignIn";
import { Switches, SwitchView } from "./views/Switches";
import { Tenants } from "./views/Tenants";
import { TenantView } from "./views/TenantView";

interface Section {
  label: string;
  view: string;
  List: () => JSX.Element;
  /** The view of one of its things. */
  detail?: { view: string; View: (props: { id: string }) => JSX.Element };
  notForTenants?: boolean;
}

const SECTIONS: Section[] = [
  { label: "Overview", view: "", List: Overview },
  { label: "Map", view: "map", List: MapView },
  { label: "Links", view: "links", List: Links, detail: { view: "link", View: LinkView } },
  { label: "Cables", view: "cables", List: Cables, notForTenants: true },
  { label: "Hosts", view: "hosts", List: Hosts, detail: { view: "host", View: HostView } },
  { label: "Switches", view: "switches", List: Switches, detail: { view: "switch", View: SwitchView } },
  { label: "Tenants", view: "tenants", List: Tenants, detail: { view: "tenant", View: TenantView } },
  { label: "Jobs", view: "jobs", List: Jobs, detail: { view: "job", View: JobView }, notForTenants: true },
  { label: "Events", view: "events", List: EventLog, notForTenants: true },
];

function currentSection(): Section | undefined {
  return SECTIONS.find(({ view, detail }) => [view, detail?.view].includes(address.value.view));
}

function View(): JSX.Element {
  const { view, subject } = address.value;
  const section = currentSection();
  if (!caller.value) return <Empty>Connecting…</Empty>;
  if (!section) return <Refused title="Not found" why="This address names no view." />;
  if (past.value === "garbled")
    return (
      <Refused title="Not a time" why="This address needs a time in “at”, or “from” and a later “to”." />
    );
  if (section.notForTenants && isTenant.value)
    return (
      <Refused
        title="Not allowed"
        why={`${section.label} are for administrators. This token is a tenant's.`}
      />
    );
  return view === section.detail?.view ? (
    <section.detail.View key={subject} id={subject} />
  ) : (
    <section.List />
  );
}

function Health(): JSX.Element | null {
  const health = status.value && !isLost.value ? healthOf(status.value) : undefined;
  const title = [currentSection()?.label, isLost.value ? "Disconnected" : health?.word, "Weft"];
  useEffect(() => void (document.title = title.filter(Boolean).join(" · ")));
  if (!health || !isLive.value) return null;
  return (
    <a href={href("")} aria-label={`Health: ${health.word}`}>
      <Pill {...health} />
    </a>
  );
}

function Account(): JSX.Element {
  const who = caller.value;
  const expires = who?.token?.expires;
  return (
    <>
      <button popovertarget="account-menu" aria-label="Account">
        {who?.token?.name ?? "Account"}
      </button>
      <div id="account-menu" class="menu" popover="auto">
        <Facts
          of={[
            ["Role", who && inWords(who.role)],
            ["Token expires", expires ? clockTime(expires) : "Never"],
          ]}
        />
        <div class="buttons">
          <button onClick={switchTheme}>{theme.value === "dark" ? "Light" : "Dark"} colours</button>
          <button onClick={signOutEverywhere}>Sign out</button>
          <a href="licences.txt">Licences</a>
        </div>
      </div>
    </>
  );
}

addEventListener("keydown", (event) => {
  const search = document.querySelector<HTMLInputElement>("input[type=search]");
  if (event.key !== "/" || !search || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  search.focus();
});

export function App(): JSX.Element {
  if (token.value === null) return <SignIn />;
  const { view, subject } = address.value;
  return (
    <>
      <header class="top">
        <span class="brand">
          <img src="icon.svg" alt="" /> Weft
        </span>
        <nav aria-label="Views">
          {SECTIONS.filter(({ notForTenants }) => caller.value && !(notForTenants && isTenant.value)).map(
            (section) => (
              <a href={href(section.view)} aria-current={section === currentSection() ? "page" : undefined}>
                {section.label}
              </a>
            ),
          )}
        </nav>
        <Health />
        {caller.value && <TimeButton />}
        <Account />
      </header>
      <Banners />
      {span.value && caller.value && <PastBar shown={span.value} />}
      <main key={`${view}/${subject}`} class={isLost.value ? "old" : ""}>
        <View />
      </main>
      <ActionDialog />
    </>
  );
}
