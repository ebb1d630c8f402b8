// The proxies' configurations are those of deploy/ and the manual, but for their addresses, certificates and
// patience.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import type { Client } from "worldd-client";
import { PROGRAM, reservePort, until } from "../clients/js/test/daemon.js";
import { Host, Site } from "./cluster.js";

interface Entry {
    world: string;
    url: string;
    hash?: string;
}

function level(edition: string): string {
    return JSON.stringify({
        players: { prefab: "hero", may: { create: ["cube"] }, quotas: { entities: 100_000, bytes: 10_000_000 } },
        prefabs: { hero: { kind: "capsule" } },
        entities: [{ key: edition }],
    });
}

async function startCluster(t: TestContext, ...options: string[]) {
    const site = new Site(t, await reservePort());
    const game = site.write("level.json", level("first"));
    let configuration = readFileSync("deploy/kubernetes/nginx.conf", "utf8");
    configuration = configuration.replace("listen 8443", `listen 127.0.0.1:${site.port}`);
    configuration = configuration.replace(/proxy_connect_timeout \w+/, "proxy_connect_timeout 60s");
    const hosts: Host[] = [];
    for (const name of ["worldd-0", "worldd-1", "worldd-2"]) {
        const words = [game, "--resume", "--no-main", "--public-url", `${site.url}/hosts/${name}`, ...options];
        const host = await new Host(site, name, words).start();
        configuration = configuration.replaceAll(`${name}:7777`, `127.0.0.1:${host.port}`);
        hosts.push(host);
    }
    await site.startNginx(configuration);
    const hostOf = ({ url }: Entry) => hosts.find(({ name }) => url.includes(`/hosts/${name}/`)) ?? assert.fail(url);
    const create = (params = {}) => site.call<Entry>("/rpc", "createWorld", params);
    return { site, hosts, hostOf, create };
}

const rpcOf = ({ url }: Entry) => `${url.replace(/^ws/, "http")}/rpc`;

/** Always has writes on their way, and keeps what each one made. */
class Player {
    readonly made: number[] = [];
    readonly avatar: unknown;
    reconnections = 0;
    #isPlaying = true;
    readonly #playing: Promise<unknown>;

    constructor(readonly client: Client) {
        this.avatar = client.identity.entity;
        client.on("status", (status) => (this.reconnections += Number(status === "open")));
        this.#playing = Promise.all([this.#play(), this.#play()]);
    }

    static async join(site: Site, { url, world }: Entry, name: string): Promise<Player> {
        return new Player(await site.connect(url, { token: site.tokenFor(name, world) }));
    }

    async #play(): Promise<void> {
        while (this.#isPlaying) {
            this.made.push((await this.client.call("create", { kind: "cube" })).entity);
            // Under the rate limit.
            await new Promise((resolve) => setTimeout(resolve, 10));
        }
    }

    async playsOn(): Promise<void> {
        const goal = this.made.length + 6;
        await Promise.race([this.#playing, until("a player's writes are answered", () => this.made.length >= goal)]);
    }

    async stop(): Promise<void> {
        this.#isPlaying = false;
        await this.#playing;
    }
}

async function assertExactlyOnce(site: Site, entry: Entry, players: Player[]): Promise<void> {
    await Promise.all(players.map((player) => player.stop()));
    const { entities } = await site.call<{ entities: number[] }>(rpcOf(entry), "find");
    const { id: marker } = await site.call<{ id: number }>(rpcOf(entry), "get", { entity: "first" });
    const expected = [marker, ...players.flatMap(({ avatar, made }) => [avatar, ...made])];
    assert.deepEqual(entities.sort(), expected.sort());
    players.forEach(({ client, avatar }) => assert.equal(client.identity.entity, avatar));
}

/** Finishes it, fetches its recording through the proxy, and replays that to the hash that the host gave. */
async function assertReplays(site: Site, host: Host, entry: Entry): Promise<void> {
    await site.call(rpcOf(entry), "finish");
    const base = `/hosts/${host.name}`;
    let hash: string | undefined;
    await until("the world has finished", async () => {
        const { worlds } = await site.call<{ worlds: Entry[] }>(`${base}/rpc`, "worlds", { world: entry.world });
        return (hash = worlds[0]?.hash);
    });
    const listing = await site.fetch(`${base}/recordings/${entry.world}`);
    const { recordings } = JSON.parse(String(listing.body)) as { recordings: { url: string }[] };
    const path = join(site.folder, "fetched.replay");
    writeFileSync(path, (await site.fetch(recordings.at(-1)?.url ?? "")).body);
    const replayed = JSON.parse(execFileSync(PROGRAM, ["replay", path], { encoding: "utf8" })) as { hash: string };
    assert.equal(replayed.hash, hash);
}

await test("worlds go to any host with room, until there is none", async (t) => {
    const { site, hosts, hostOf, create } = await startCluster(t, "--max-worlds=2");
    const entries = await Promise.all(Array.from({ length: 6 }, () => create()));
    hosts.forEach((host) => assert.equal(entries.filter((entry) => hostOf(entry) === host).length, 2));
    const refused = await site.fetch("/rpc", { id: 1, method: "createWorld" });
    assert.equal(refused.status, 503);
    assert.match(String(refused.body), /too many worlds/);

    // Whichever host is asked first, and with a body that nginx keeps in a file.
    let freed = entries[0] ?? assert.fail();
    const home = hostOf(freed);
    for (let i = 0; i < 3; i++) {
        await site.call(`/hosts/${home.name}/rpc`, "deleteWorld", { world: freed.world });
        freed = await create({ document: { entities: Array.from({ length: 5000 }, () => ({ kind: "cube" })) } });
        assert.equal(hostOf(freed), home);
    }
});

await test("a draining host keeps its game to the end, while new worlds go elsewhere with the new files", async (t) => {
    const { site, hostOf, create } = await startCluster(t, "--drain-seconds=600");
    const match = await create();
    const host = hostOf(match);
    const early = await Player.join(site, match, "early");
    site.write("level.json", level("second"));
    const exit = host.program.stop("SIGTERM");
    await until("it drains", async () => (await site.fetch(`/hosts/${host.name}/readyz`)).status === 503);

    for (let i = 0; i < 6; i++) {
        const entry = await create();
        assert.notEqual(hostOf(entry), host);
        await site.call(rpcOf(entry), "get", { entity: "second" });
    }
    const late = await Player.join(site, match, "late");
    await Promise.all([early.playsOn(), late.playsOn()]);
    await assertExactlyOnce(site, match, [early, late]);
    assert.equal(early.reconnections, 0);

    await site.call(rpcOf(match), "finish");
    assert.equal(await exit, 0);
    execFileSync(PROGRAM, ["replay", join(host.data, match.world, "latest")]);
    await host.start();
    assert.ok([await create(), await create(), await create()].map(hostOf).includes(host));
});

await test("players keep their avatars and every write through a rolling restart, and a rolling kill", async (t) => {
    const { site, hosts, hostOf, create } = await startCluster(t, "--drain-seconds=0.3");
    const games = [];
    for (let i = 0; i < 6; i++) {
        const entry = await create();
        games.push({ entry, players: [await Player.join(site, entry, "red"), await Player.join(site, entry, "blue")] });
    }
    assert.equal(new Set(games.map(({ entry }) => hostOf(entry))).size, 3);
    const everyone = games.flatMap(({ players }) => players);

    for (const signal of ["SIGTERM", "SIGKILL"] as const) {
        for (const host of hosts) {
            assert.equal(await host.program.stop(signal), signal === "SIGTERM" ? 0 : null);
            assert.notEqual(hostOf(await create({ paused: true })), host);
            await host.start();
            await Promise.all(everyone.map((player) => player.playsOn()));
        }
    }

    everyone.forEach((player) => assert.equal(player.reconnections, 2));
    t.diagnostic(`${everyone.reduce((sum, { made }) => sum + made.length, 0)} writes`);
    for (const { entry, players } of games) {
        await assertExactlyOnce(site, entry, players);
        await assertReplays(site, hostOf(entry), entry);
    }
});

await test("a world's folder resumes on another host, with its players' sessions", async (t) => {
    const { site, hosts, hostOf, create } = await startCluster(t);
    const match = await create();
    const before = await Player.join(site, match, "red");
    await before.playsOn();
    await before.stop();
    const [from, to] = [hostOf(match), hosts.find((host) => host !== hostOf(match)) ?? assert.fail()];
    await Promise.all([from.program.stop("SIGKILL"), to.program.stop("SIGTERM")]);
    before.client.close();
    renameSync(join(from.data, match.world), join(to.data, match.world));
    await to.start();

    const { worlds } = await site.call<{ worlds: Entry[] }>(`/hosts/${to.name}/rpc`, "worlds");
    const moved = worlds[0] ?? assert.fail();
    const session = before.client.identity.session ?? assert.fail();
    const after = new Player(await site.connect(moved.url, { session }));
    assert.equal(after.avatar, before.avatar);
    after.made.push(...before.made);
    await after.playsOn();
    await assertExactlyOnce(site, moved, [after]);
    await assertReplays(site, to, moved);
});

function snippet(opening: string, host: Host): string {
    const blocks = readFileSync("docs/http.md", "utf8").split(/^```\w*\n/m);
    const found = blocks.find((block) => block.startsWith(opening)) ?? assert.fail(opening);
    return found.replace("127.0.0.1:7777", `127.0.0.1:${host.port}`);
}

const manualsProxies = {
    nginx(site: Site, host: Host) {
        const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${use};`);
        const server = snippet("map ", host)
            .replace("listen 443", `listen 127.0.0.1:${site.port}`)
            .replace("/etc/ssl/play.example.com.pem", "tls.crt")
            .replace("/etc/ssl/play.example.com.key", "tls.key");
        return site.startNginx(`pid nginx.pid; events {} http { access_log off; ${folders.join(" ")} ${server} }`);
    },
    Caddy(site: Site, host: Host) {
        const opening = `https://:${site.port} {\nbind 127.0.0.1\ntls ${site.folder}/tls.crt ${site.folder}/tls.key`;
        const server = snippet("play.example.com {", host).replace("play.example.com {", opening);
        return site.startCaddy(`{\nadmin off\nauto_https off\n}\n${server}`);
    },
};

for (const [name, startProxy] of Object.entries(manualsProxies)) {
    await test(`the manual's configuration for ${name} carries calls and a page's WebSocket`, async (t) => {
        const site = new Site(t, await reservePort());
        const words = [site.write("level.json", level("first")), "--public-url", site.url];
        await startProxy(site, await new Host(site, "worldd", words).start());
        const match = await site.call<Entry>("/rpc", "createWorld");
        const player = await Player.join(site, match, "red");
        await player.playsOn();
        await assertExactlyOnce(site, match, [player]);
    });
}
