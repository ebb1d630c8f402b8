// Real daemons behind a real proxy with TLS, all on loopback.

import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import type { TestContext } from "node:test";
import { type Client, connect, type Options } from "worldd-client";
import { WebSocket } from "ws";
import { PROGRAM, reservePort, scratchFolder, until } from "../clients/js/test/daemon.js";

const ADMIN_TOKEN = "the-admin-token";

class Program {
    output = "";
    readonly exit: Promise<number | null>;
    readonly #child: ChildProcess;

    constructor(t: TestContext, [name = "", ...words]: string[], stopSignal: NodeJS.Signals, env = process.env) {
        this.#child = spawn(name, words, { env });
        this.exit = once(this.#child, "exit").then(([status]) => status as number | null);
        for (const stream of [this.#child.stdout, this.#child.stderr]) {
            stream?.on("data", (text) => (this.output += String(text)));
        }
        t.after(() => this.stop(stopSignal));
    }

    stop(signal: NodeJS.Signals): Promise<number | null> {
        this.#child.kill(signal);
        return this.exit;
    }

    until(what: string, holds: () => unknown): Promise<void> {
        return until(what, () => (assert.equal(this.#child.exitCode, null, this.output), holds()));
    }
}

/** A daemon that keeps its port and its data folder from one start to the next. */
export class Host {
    readonly data = scratchFolder();
    port = 0;
    program!: Program;

    constructor(
        readonly site: Site,
        readonly name: string,
        readonly options: string[],
    ) {}

    async start(): Promise<this> {
        const { t, folder } = this.site;
        this.port ||= await reservePort();
        const words = [PROGRAM, "serve", ...this.options, "--data", this.data, "--listen", `127.0.0.1:${this.port}`];
        words.push("--token-file", join(folder, "admin.token"), "--jwt-key-file", join(folder, "jwt.key"));
        this.program = new Program(t, words, "SIGKILL");
        await this.program.until(`${this.name} listens`, () => this.program.output.includes("listening on"));
        return this;
    }
}

/** The proxy's side: a certificate, the secrets, and the ways in. */
export class Site {
    readonly folder = scratchFolder();
    readonly url: string;
    readonly #certificate: Buffer;

    constructor(
        readonly t: TestContext,
        readonly port: number,
    ) {
        this.url = `https://127.0.0.1:${port}`;
        // As root, nginx gives its workers another user.
        chmodSync(this.folder, 0o755);
        this.write("admin.token", ADMIN_TOKEN);
        this.write("jwt.key", "a key that is no secret, and long enough");
        const words = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost
            -addext subjectAltName=IP:127.0.0.1 -keyout tls.key -out tls.crt`;
        execFileSync("openssl", words.split(/\s+/), { cwd: this.folder, stdio: "pipe" });
        this.#certificate = readFileSync(join(this.folder, "tls.crt"));
    }

    write(name: string, text: string): string {
        writeFileSync(join(this.folder, name), text);
        return join(this.folder, name);
    }

    startNginx(configuration: string): Promise<void> {
        const path = this.write("nginx.conf", configuration);
        return this.#startProxy(["nginx", "-p", this.folder, "-c", path, "-e", "stderr", "-g", "daemon off;"]);
    }

    startCaddy(configuration: string): Promise<void> {
        return this.#startProxy(["caddy", "run", "--config", this.write("Caddyfile", configuration)]);
    }

    #startProxy(words: string[]): Promise<void> {
        const env = { ...process.env, XDG_CONFIG_HOME: this.folder, XDG_DATA_HOME: this.folder };
        const proxy = new Program(this.t, words, "SIGTERM", env);
        return proxy.until("the proxy answers", () => this.fetch("/").catch(() => false));
    }

    /** As an admin. With a body, it is a POST. */
    async fetch(url: string, body?: object): Promise<{ status: number | undefined; body: Buffer }> {
        const sent = request(new URL(url, this.url), {
            method: body ? "POST" : "GET",
            headers: { Authorization: `Bearer ${ADMIN_TOKEN}` },
            ca: this.#certificate,
            agent: false,
        });
        const [answer] = (await once(sent.end(JSON.stringify(body)), "response")) as [IncomingMessage];
        return { status: answer.statusCode, body: await buffer(answer) };
    }

    async call<Result>(url: string, method: string, params: object = {}): Promise<Result> {
        const { status, body } = await this.fetch(url, { id: 1, method, params });
        assert.equal(status, 200, String(body));
        const { result } = JSON.parse(String(body)) as { result?: Result };
        return result ?? assert.fail(String(body));
    }

    tokenFor(player: string, world: string): string {
        const words = ["token", player, "--world", world, "--jwt-key-file", join(this.folder, "jwt.key")];
        return execFileSync(PROGRAM, words, { encoding: "utf8" }).trim();
    }

    /** As a page of this site would. */
    async connect(url: string, options: Options): Promise<Client> {
        const settings = { ca: this.#certificate, origin: this.url };
        class Trusting extends WebSocket {
            constructor(address: string) {
                super(address, settings);
            }
        }
        const client = await connect(url, { ...options, WebSocket: Trusting });
        this.t.after(() => client.close());
        return client;
    }
}
