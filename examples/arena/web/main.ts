import type { Group } from "three";
import { bindThree, Client, Prediction, type SceneBinding } from "worldd-client";
import { watchKeys } from "./controls.js";
import { element, Hud } from "./hud.js";
import { looks } from "./looks.js";
import { Stage } from "./stage.js";

declare global {
    /** For the browser's console, and for tests. */
    var arena: { client: Client; prediction: Prediction; nodes: SceneBinding<Group> } | undefined;
}

function offerNames(client: Client): void {
    const field = element("name", HTMLInputElement);
    const rename = () => {
        localStorage.setItem("name", field.value);
        client.write("rename", { name: field.value }).catch(console.warn);
    };
    field.value = new URLSearchParams(location.search).get("name") ?? localStorage.getItem("name") ?? "";
    field.addEventListener("change", rename);
    field.addEventListener("keydown", ({ key }) => key === "Enter" && field.blur());
    client.on("status", (status) => status === "open" && !client.identity.resumed && rename());
}

function markAbsentees(client: Client, hud: Hud): void {
    const ask = () => {
        client
            .call("players")
            .then(
                ({ players }) => players.forEach(({ player, connected }) => hud.markAway(player, !connected)),
                console.warn,
            );
    };
    client.on("status", (status) => status === "open" && ask());
    client
        .listen("player:*connected", ({ name, data }) => {
            hud.markAway((data as { player: string }).player, name === "player:disconnected");
        })
        .catch(console.warn);
}

async function play(client: Client, hud: Hud): Promise<void> {
    const stage = new Stage(element("view", HTMLCanvasElement));
    await client.watch({ format: "binary", precision: 0.001, rate: 30 });
    const prediction = new Prediction(client);
    const nodes = bindThree(prediction, stage.scene, looks);
    watchKeys((actions) => prediction.input(actions));
    globalThis.arena = { client, prediction, nodes };

    requestAnimationFrame(function draw() {
        nodes.update();
        stage.draw(nodes.node(prediction.avatar?.id));
        hud.draw(({ id }) => {
            const node = nodes.node(id);
            return node && stage.project(node, 1.2);
        });
        requestAnimationFrame(draw);
    });
}

// The tab keeps the session, so reloading the page keeps the avatar.
const client = new Client(`${location.origin.replace(/^http/, "ws")}/worlds/main`, {
    role: "player",
    session: sessionStorage.getItem("session"),
});
client.on("status", (status) => status === "open" && sessionStorage.setItem("session", client.identity.session ?? ""));
const hud = new Hud(client);
offerNames(client);
markAbsentees(client, hud);
play(client, hud).catch((error: unknown) => hud.report(error as Error));
