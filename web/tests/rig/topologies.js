// Fabrics in ibsim's short form. The first host runs the manager.
const numbered = (name, number, digits = 2) => name + String(number + 1).padStart(digits, "0");
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

class Wiring {
  nodes = new Map();

  connect(one, other) {
    const [near, far] = [one, other].map(
      (name) => this.nodes.get(name) ?? this.nodes.set(name, []).get(name),
    );
    const [nearPort, farPort] = [near.length + 1, far.length + 1];
    near.push(`[${nearPort}] "${other}"[${farPort}] # 4xHDR`);
    far.push(`[${farPort}] "${one}"[${nearPort}] # 4xHDR`);
  }

  toString() {
    const head = (name) => (name.includes(" ") ? `Hca 1 "${name}"` : `Switch 40 "${name}"`);
    return [...this.nodes].map(([name, ports]) => [head(name), ...ports, ""].join("\n")).join("\n");
  }
}

/**
 * Eight hosts with two rails. gpu001 to gpu004 are on ports 1 to 4 of leaf01 and leaf02, and the others on
 * leaf03 and leaf04. Ports 5 and 6 of a leaf go to spine01, and 7 and 8 to spine02. mgmt01 and mgmt02 are on
 * port 9 of the first two leaves.
 */
export function twoRails() {
  const wiring = new Wiring();
  wiring.nodes.set("mgmt01 mlx5_0", []);
  times(8, (host) =>
    times(2, (rail) =>
      wiring.connect(`${numbered("gpu", host, 3)} mlx5_${rail}`, numbered("leaf", 2 * (host >> 2) + rail)),
    ),
  );
  times(4, (leaf) =>
    times(4, (uplink) => wiring.connect(numbered("leaf", leaf), numbered("spine", uplink >> 1))),
  );
  times(2, (at) => wiring.connect(`${numbered("mgmt", at)} mlx5_0`, numbered("leaf", at)));
  return wiring.toString();
}

export function threeLevelFatTree(radix) {
  const half = radix / 2;
  const wiring = new Wiring();
  const inPod = (name, pod, at) => numbered(`${numbered(name, pod)}-`, at);
  times(radix, (pod) =>
    times(half, (at) => {
      times(half, (host) =>
        wiring.connect(
          `${numbered("gpu", (pod * half + at) * half + host, 5)} mlx5_0`,
          inPod("leaf", pod, at),
        ),
      );
      times(half, (spine) => wiring.connect(inPod("leaf", pod, at), inPod("spine", pod, spine)));
      times(half, (core) => wiring.connect(inPod("spine", pod, at), numbered("core", at * half + core, 3)));
    }),
  );
  return wiring.toString();
}
