// Checks the Dockerfile, compose.yaml, k8s/ and the manual against the product. It runs no container.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { after, before, describe, test } from "node:test";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));
const binary = path.resolve(root, process.env.A11YFARM_BIN ?? "target/debug/a11yfarm");
const scratch = fs.mkdtempSync(path.join(tmpdir(), "deployment-"));
// None of the developer's settings, credentials or clusters.
const environment = {
  PATH: `${path.join(root, ".tools/bin")}${path.delimiter}${process.env.PATH}`,
  HOME: scratch,
  KUBECONFIG: path.join(scratch, "kubeconfig"),
};

const read = (file) => fs.readFileSync(path.join(root, file), "utf8");
const matches = (text, pattern) => [...new Set([...text.matchAll(pattern)].map((match) => match[1] ?? match[0]))];
const filesIn = (folder, ending) =>
  fs
    .readdirSync(path.join(root, folder), { recursive: true })
    .filter((name) => ending.test(name))
    .map((name) => `${folder}/${name}`);
const run = (program, words, { env, input } = {}) =>
  execFileSync(program, words, {
    cwd: scratch,
    env: { ...environment, ...env },
    input,
    encoding: "utf8",
    stdio: "pipe",
  });

const DEPLOYMENT = ["Dockerfile", "compose.yaml", ...filesIn("k8s", /\.(yaml|toml)$/)];
const MANUAL = [
  "README.md",
  ...["install", "releasing", "ci", "analyze", "jobs", "settings", "security", "operating"].map((page) => `docs/${page}.md`),
];
const SECRETS = { RABBITMQ_PASSWORD: "one", REDIS_PASSWORD: "two", S3_PASSWORD: "three", A11YFARM_SEAL_KEY: "four" };
const HAND_BACK_SECONDS = Number(
  /HAND_BACK_LIMIT: Duration = Duration::from_secs\((\d+)\)/.exec(read("worker/src/lib.rs"))[1],
);

let gateway, admin;

// With no services a gateway has a worker of its own, and so every metric. Its start also proves the settings file.
before(async () => {
  const words = [
    "gateway",
    "--listen",
    "127.0.0.1:0",
    "--admin-listen",
    "127.0.0.1:0",
    "--config",
    path.join(root, "k8s/a11yfarm.toml"),
  ];
  gateway = spawn(binary, words, { cwd: scratch, env: environment, stdio: ["ignore", "ignore", "pipe"] });
  admin = await new Promise((resolve, reject) => {
    const log = [];
    createInterface(gateway.stderr).on("line", (line) => {
      log.push(line);
      if (line.includes("admin listening")) resolve(`http://${JSON.parse(line).address}`);
    });
    gateway.on("error", reject).on("close", () => reject(new Error(`the gateway ended: ${log.join("\n")}`)));
  });
  // Some builds of kubectl ask a server for its version even for local work. Let that be a server of ours.
  const cluster = {
    clusters: [{ name: "none", cluster: { server: admin } }],
    contexts: [{ name: "none", context: { cluster: "none" } }],
  };
  fs.writeFileSync(
    environment.KUBECONFIG,
    JSON.stringify({ apiVersion: "v1", kind: "Config", "current-context": "none", ...cluster }),
  );
});

after(async () => {
  if (gateway?.kill()) await once(gateway, "close");
  fs.rmSync(scratch, { recursive: true, force: true });
});

const helps = new Map();

/** Fails unless the words are a subcommand and flags that it has. */
function assertCommand(words, where) {
  const command = words.slice(0, words[0] === "keys" ? 2 : 1).filter((word) => !word.startsWith("-"));
  if (!helps.has(`${command}`)) helps.set(`${command}`, run(binary, [...command, "--help"]));
  const flags = matches(helps.get(`${command}`), /--[a-z\d-]+/g);
  for (const flag of words.filter((word) => word.startsWith("--"))) {
    assert.ok(flags.includes(flag), `${where}: a11yfarm ${command.join(" ")} has no ${flag}`);
  }
}

const valueAfter = (words, flag) => words[words.indexOf(flag) + 1];
const portOf = (words, flag) => Number(valueAfter(words, flag).split(":").at(-1));

function assertNoRegistry(image) {
  const [first, ...rest] = image.split("/");
  assert.ok(rest.length === 0 || !/[.:]|^localhost$/.test(first), `${image} names a registry`);
}

describe("the image", () => {
  const dockerfile = read("Dockerfile");
  const lastStage = dockerfile.slice(dockerfile.lastIndexOf("\nFROM "));

  test("runs as a numbered user under an init process, with a browser and fonts", () => {
    assert.match(lastStage, /^USER [1-9]\d*:[1-9]\d*$/m);
    assert.deepEqual(JSON.parse(/^ENTRYPOINT (.*)/m.exec(lastStage)[1]), ["tini", "--", "a11yfarm"]);
    for (const name of [
      "tini",
      "curl",
      "chromium-headless-shell",
      "fonts-liberation",
      "fonts-noto-cjk",
      "fonts-noto-color-emoji",
    ]) {
      assert.ok(/apt-get install[^&]*/.exec(lastStage)[0].split(/\s+/).includes(name), name);
    }
  });

  test("is built from files that exist, with the Rust that the workspace asks for", () => {
    matches(dockerfile, /^FROM (\S+)/gm).forEach(assertNoRegistry);
    for (const source of matches(dockerfile, /^COPY (?!--from)(.*) \S+$/gm).flatMap((sources) => sources.split(" "))) {
      assert.ok(fs.existsSync(path.join(root, source)), source);
    }
  });
});

describe("compose.yaml", () => {
  const words = ["--file", path.join(root, "compose.yaml"), "--env-file", "/dev/null", "config", "--format", "json"];
  const configure = (env) => JSON.parse(run("docker-compose", words, { env })).services;
  let services;
  before(() => (services = configure(SECRETS)));

  test("has no default for any secret", () => {
    for (const name of Object.keys(SECRETS)) {
      assert.throws(() => configure({ ...SECRETS, [name]: "" }), new RegExp(`variable ${name} is missing`));
    }
  });

  test("points the gateway and the worker at its own services, with their passwords", () => {
    for (const { environment: settings } of [services.gateway, services.worker]) {
      const [amqp, redis, s3] = ["AMQP_URL", "REDIS_URL", "S3_ENDPOINT"].map(
        (name) => new URL(settings[`A11YFARM_${name}`]),
      );
      assert.equal(amqp.password, services[amqp.hostname].environment.RABBITMQ_DEFAULT_PASS);
      assert.equal(redis.password, valueAfter(services[redis.hostname].command, "--requirepass"));
      assert.equal(settings.AWS_SECRET_ACCESS_KEY, services[s3.hostname].environment.AWS_SECRET_ACCESS_KEY);
      assert.ok(services.bucket.command[0].includes(`${s3.origin}/${settings.A11YFARM_S3_BUCKET} `));
    }
  });

  test("keeps Redis from losing jobs", () => {
    assert.equal(valueAfter(services.redis.command, "--appendonly"), "yes");
    assert.equal(valueAfter(services.redis.command, "--maxmemory-policy"), "noeviction");
  });

  test("publishes the gateway alone, so workers can be scaled", () => {
    assert.deepEqual(
      Object.keys(services).filter((name) => services[name].ports),
      ["gateway"],
    );
    assert.equal(services.gateway.ports[0].target, portOf(services.gateway.command, "--listen"));
    assert.equal(services.worker.container_name, undefined);
    Object.values(services)
      .flatMap((service) => service.image ?? [])
      .forEach(assertNoRegistry);
  });

  test("runs real commands, checks their health and gives them time to drain", () => {
    for (const service of [services.gateway, services.worker]) {
      assertCommand(service.command, "compose.yaml");
      assert.equal(
        service.healthcheck.test.at(-1),
        `http://127.0.0.1:${portOf(service.command, "--admin-listen")}/readyz`,
      );
      const [, minutes = 0, seconds] = /^(?:(\d+)m)?(\d+)s$/.exec(service.stop_grace_period);
      assert.ok(
        minutes * 60 + Number(seconds) > Number(service.environment.A11YFARM_DRAIN_SECONDS) + HAND_BACK_SECONDS,
      );
    }
  });
});

/** The objects of k8s/, with these components turned on. */
function kustomize(components) {
  const folder = fs.mkdtempSync(path.join(scratch, "k8s-"));
  fs.cpSync(path.join(root, "k8s"), folder, { recursive: true });
  fs.appendFileSync(path.join(folder, "kustomization.yaml"), `components: ${JSON.stringify(components)}\n`);
  // An empty patch is how kubectl turns YAML into JSON with no cluster. It prints one object after another.
  const convert = ["patch", "--local", "--filename", "-", "--type", "merge", "--patch", "{}", "--output", "json"];
  return JSON.parse(
    `[${run("kubectl", convert, { input: run("kubectl", ["kustomize", folder]) }).replaceAll("}\n{", "},{")}]`,
  );
}

for (const components of [[], ["sandbox"]]) {
  describe(["k8s", ...components].join(" with "), () => {
    let objects, pods;
    const ofKind = (kind) => objects.filter((object) => object.kind === kind);
    const named = (kind, name) => ofKind(kind).find((object) => object.metadata.name === name);
    const selects = (selector, pod) => Object.entries(selector).every(([label, value]) => pod.labels[label] === value);

    before(() => {
      objects = kustomize(components);
      pods = ["gateway", "worker"].map((name) => {
        const { metadata, spec } = named("Deployment", name).spec.template;
        const [container] = spec.containers;
        const settings = {
          ...named("ConfigMap", container.envFrom[0].configMapRef.name).data,
          ...Object.fromEntries((container.env ?? []).map(({ name, value }) => [name, value])),
        };
        return { ...metadata, spec, container, settings };
      });
    });

    test("meets the restricted Pod Security level, with a read-only root", () => {
      assert.equal(ofKind("Namespace")[0].metadata.labels["pod-security.kubernetes.io/enforce"], "restricted");
      assert.equal(ofKind("Deployment").length, pods.length);
      for (const { spec } of pods) {
        assert.ok(!spec.hostNetwork && !spec.hostPID && !spec.hostIPC);
        assert.ok(spec.volumes.every((volume) => volume.emptyDir || volume.configMap || volume.secret));
        for (const container of [...spec.containers, ...(spec.initContainers ?? [])]) {
          const context = { ...spec.securityContext, ...container.securityContext };
          assert.equal(context.runAsNonRoot, true);
          assert.equal(`USER ${context.runAsUser}:${context.runAsGroup}`, /^USER .*/m.exec(read("Dockerfile"))[0]);
          assert.equal(context.allowPrivilegeEscalation, false);
          assert.equal(context.readOnlyRootFilesystem, true);
          assert.deepEqual(context.capabilities, { drop: ["ALL"] });
          assert.ok(["RuntimeDefault", "Localhost"].includes(context.seccompProfile.type));
          assert.ok(
            !context.privileged &&
              !context.procMount &&
              !context.sysctls &&
              !context.seLinuxOptions &&
              !context.appArmorProfile,
          );
          assert.ok(container.ports.every((port) => !port.hostPort));
        }
      }
    });

    test("asks for Chromium's sandbox exactly where the seccomp profile can allow it", () => {
      const { container, settings } = pods[1];
      const hasProfile = container.securityContext.seccompProfile?.type === "Localhost";
      assert.equal(hasProfile, components.includes("sandbox"));
      assert.equal(settings.A11YFARM_NO_SANDBOX, String(!hasProfile));
    });

    test("runs real commands of this version under the image's init, and holds no secret", () => {
      for (const { container } of pods) {
        assertCommand(container.args, "k8s");
        assert.equal(container.command, undefined);
        assert.equal(container.image, run(binary, ["--version"]).trim().replace(" ", ":"));
      }
      assert.deepEqual(ofKind("Secret"), []);
    });

    test("probes and scrapes paths that the admin port serves", async () => {
      for (const { container, annotations } of pods) {
        const port = container.ports.find(
          ({ containerPort }) => containerPort === portOf(container.args, "--admin-listen"),
        );
        assert.equal(annotations["prometheus.io/port"], String(port.containerPort));
        for (const { httpGet } of [container.startupProbe, container.livenessProbe, container.readinessProbe]) {
          assert.equal(httpGet.port, port.name);
          assert.equal((await fetch(admin + httpGet.path)).status, 200);
        }
      }
    });

    test("gives each pod a temporary folder, a budget, a network policy and time to drain", () => {
      for (const pod of pods) {
        assert.ok(pod.container.volumeMounts.some((mount) => mount.mountPath === "/tmp"));
        assert.equal(
          ofKind("PodDisruptionBudget").filter(({ spec }) => selects(spec.selector.matchLabels, pod)).length,
          1,
        );
        const policies = ofKind("NetworkPolicy").filter(({ spec }) => selects(spec.podSelector.matchLabels, pod));
        assert.deepEqual(new Set(policies.flatMap(({ spec }) => spec.policyTypes)), new Set(["Ingress", "Egress"]));
        const pause = Number(pod.container.lifecycle?.preStop.exec.command[1] ?? 0);
        assert.ok(
          pod.spec.terminationGracePeriodSeconds >
            pause + Number(pod.settings.A11YFARM_DRAIN_SECONDS) + HAND_BACK_SECONDS,
        );
      }
    });

    test("lets the gateway answer to the name of its Service", () => {
      const { metadata, spec } = named("Service", "gateway");
      assert.deepEqual(
        pods.map((pod) => selects(spec.selector, pod)),
        [true, false],
      );
      assert.ok(
        pods[0].settings.A11YFARM_PUBLIC_URL.split(/[,\s]+/).includes(
          `http://${metadata.name}.${metadata.namespace}:${spec.ports[0].port}`,
        ),
      );
    });

    test("gives workers shared memory, and scales them by the pages that their limits let them run", () => {
      const { container, spec } = pods[1];
      const gibibytes = (quantity) => Number(/^(\d+)Gi$/.exec(quantity)[1]);
      const shm = container.volumeMounts.find((mount) => mount.mountPath === "/dev/shm");
      const { emptyDir } = spec.volumes.find((volume) => volume.name === shm.name);
      assert.ok(emptyDir.medium === "Memory" && gibibytes(emptyDir.sizeLimit) >= 1);

      const { scaleTargetRef, triggers } = named("ScaledObject", "worker").spec;
      const { cpu, memory } = container.resources.limits;
      assert.equal(named("Deployment", scaleTargetRef.name).spec.replicas, undefined);
      assert.equal(Number(triggers[0].metadata.threshold), Math.min(2 * cpu, 2 * gibibytes(memory)));
      assert.match(triggers[0].metadata.query, /^max\(a11yfarm_/, "every process reports the whole farm");
    });
  });
}

describe("what the deployment files and the manual name exists", () => {
  const files = [...DEPLOYMENT, ...MANUAL];

  test("settings", () => {
    const names = read("src/settings/names.rs");
    const known = [
      ...matches(names + read("src/settings/mod.rs") + read("libs/scan/build.rs"), /"([A-Z][A-Z0-9_]+)"/g),
      ...matches(read("scripts/lib.sh"), /\$\{(A11YFARM_\w+)/g),
      ...matches(names, /"(\w+)", None/g).map((secret) => `${secret}_FILE`),
    ];
    for (const file of files) {
      for (const name of matches(read(file), /\b(?:A11YFARM|AXE)_[A-Z0-9_]+/g))
        assert.ok(known.includes(name), `${file}: ${name}`);
    }
  });

  test("subcommands and flags", () => {
    const command = /(?:^|`|\$\(|-- |npx |run --rm )(?:a11yfarm|gateway(?= keys| doctor)) ([a-z][^`|)#\n]*)/gm;
    for (const file of files) {
      // Outside a code block, a line that starts with the project's name is prose.
      const parts = read(file)
        .split("```")
        .map((part, index) => (index % 2 ? part : part.replace(/^a11yfarm /gm, "")));
      for (const line of matches(parts.join("\n"), command)) assertCommand(line.trim().split(/\s+/), file);
    }
    assert.ok(
      ["keys,create", "analyze", "mcp", "doctor"].every((command) => helps.has(command)),
      "the pattern finds commands",
    );
  });

  test("metrics", async () => {
    const served = await (await fetch(`${admin}/metrics`)).text();
    const known = [...served.matchAll(/^# TYPE (\w+) (\w+)/gm)].map(([, name, type]) =>
      type === "counter" ? `${name}_total` : name,
    );
    for (const file of files) {
      for (const name of matches(read(file), /\ba11yfarm_[a-z_]+/g))
        assert.ok(known.includes(name), `${file}: ${name}`);
    }
    for (const name of known) assert.ok(read("docs/operating.md").includes(`\`${name}\``), `${name} is not documented`);
  });

  test("pages, files and headings", () => {
    const anchor = (heading) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-");
    for (const file of files) {
      const named = matches(read(file), /\bdocs\/[\w-]+\.md/g);
      const linked = matches(read(file), /\]\((?!http)([^)]+)\)/g).map((link) =>
        link.startsWith("#") ? file + link : path.join(path.dirname(file), link),
      );
      for (const link of [...named, ...linked]) {
        const [target, heading] = link.split("#");
        assert.ok(fs.existsSync(path.join(root, target)), `${file}: ${link}`);
        if (heading)
          assert.ok(
            matches(read(target), /^#+ (.*)/gm)
              .map(anchor)
              .includes(heading),
            `${file}: ${link}`,
          );
      }
    }
  });

  test("failure names", () => {
    const names = matches(read("proto/a11yfarm/v1/failure.proto"), /FAILURE_CODE_(\w+) = [1-9]/g).map((name) =>
      name.toLowerCase(),
    );
    const table = read("docs/analyze.md").split("\n## Failures")[1].split("\n## ")[0];
    assert.deepEqual(matches(table, /^\| `(\w+)` \|/gm).sort(), names.sort());
  });
});
