// All that is written on the page. Players choose their names, so those only ever go in as text.

import type { Client, Entity, WorlddError } from "worldd-client";
import { colorOf } from "./looks.js";
import { nameOf } from "./rules.js";

export function element<Kind extends HTMLElement>(id: string, kind: new () => Kind): Kind {
    const found = document.getElementById(id);
    if (!(found instanceof kind)) {
        throw new Error(`the page has no #${id}`);
    }
    return found;
}

function write(target: HTMLElement, text: string): void {
    if (target.textContent !== text) {
        target.textContent = text;
    }
}

const part = (id: string) => element(id, HTMLElement);
const pointsOf = ({ components }: Entity) => components.score?.points ?? 0;

interface Entry {
    row: HTMLElement;
    name: HTMLElement;
    points: HTMLElement;
    label: HTMLElement;
}

export class Hud {
    readonly #entries = new Map<Entity, Entry>();
    readonly #away = new Set<string>();
    #trouble = "";

    constructor(private readonly client: Client) {
        client.mirror.on("add", (entity) => entity.components.score && this.#enter(entity));
        client.mirror.on("remove", (entity) => this.#leave(entity));
        client.on("status", (status, cause) => this.report(status === "closed" ? cause : undefined));
    }

    /** Shows why the game cannot go on, or with nothing, that it can. */
    report(cause: Pick<WorlddError, "message"> | undefined): void {
        this.#trouble = cause?.message ?? "";
        this.#show();
    }

    markAway(player: string, isAway: boolean): void {
        this.#away[isAway ? "add" : "delete"](player);
    }

    draw(locate: (entity: Entity) => { x: number; y: number } | undefined): void {
        this.#show();
        for (const [entity, { label }] of this.#entries) {
            const { x, y } = locate(entity) ?? { x: -1000, y: 0 };
            label.style.transform = `translate(${x}px, ${y}px)`;
        }
    }

    #enter(entity: Entity): void {
        const make = (tag: string) => document.createElement(tag);
        const entry = { row: make("li"), name: make("span"), points: make("b"), label: make("span") };
        entry.row.append(entry.name, entry.points);
        part("labels").append(entry.label);
        this.#entries.set(entity, entry);
    }

    #leave(entity: Entity): void {
        this.#entries.get(entity)?.row.remove();
        this.#entries.get(entity)?.label.remove();
        this.#entries.delete(entity);
    }

    #show(): void {
        const { status, clock, mirror } = this.client;
        const words = {
            connecting: "Connecting…",
            open: `Connected · ${Math.round(clock.roundTripMs)} ms`,
            reconnecting: "Reconnecting…",
            closed: "Disconnected",
        };
        write(part("status"), words[status]);
        part("status").dataset.status = status;
        const round = mirror.get("board")?.components.round;
        write(part("round"), round ? `Round ${round.number} · first to ${round.target}` : "");
        write(part("banner"), this.#trouble || (round?.playing === false ? this.#verdict(round.winner) : ""));
        this.#showScores();
    }

    #verdict(player: string): string {
        const winner = [...this.#entries.keys()].find(({ components }) => components.owner?.player === player);
        return winner ? `${nameOf(winner)} wins!` : "The round is over";
    }

    #showScores(): void {
        const ranked = [...this.#entries].sort(([a], [b]) => pointsOf(b) - pointsOf(a) || a.id - b.id);
        const list = part("scores");
        ranked.forEach(([entity, { row, name, points, label }], place) => {
            const player = entity.components.owner?.player ?? "";
            write(name, nameOf(entity));
            write(label, nameOf(entity));
            write(points, String(pointsOf(entity)));
            for (const each of [row, label]) {
                each.style.setProperty("--color", colorOf(entity).getStyle());
                each.classList.toggle("own", player === this.client.identity.player);
                each.classList.toggle("away", this.#away.has(player));
            }
            if (list.children[place] !== row) {
                list.insertBefore(row, list.children[place] ?? null);
            }
        });
    }
}
