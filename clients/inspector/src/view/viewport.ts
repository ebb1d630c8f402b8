// The panel with the picture. It draws when the world, the selection or the camera changes, and at no other time.

import { GridHelper, Raycaster, Scene, Vector2, WebGLRenderer } from "three";
import { button, element, iconButton, onResize } from "../dom.js";
import { coalesced } from "../pacing.js";
import type { Session } from "../session.js";
import { OrbitCamera } from "./camera.js";
import { ModelBoxes } from "./model-boxes.js";
import { CROWD, type LayerName, Scenery } from "./scenery.js";

const CLICK_PX = 4;
const BACKGROUND = "#10131a";

export class Viewport {
    readonly #canvas = element("canvas", { tabindex: "0", role: "img", "aria-label": "The world in 3D" });
    readonly element = element("section", { class: "viewport" }, this.#canvas);
    readonly #invalidate = coalesced(() => this.#draw(), { isDrawnLater: true });
    readonly #camera = new OrbitCamera(this.#canvas, this.#invalidate);
    readonly #grid = new GridHelper(40, 40, "#39425a", "#1f2533");
    readonly #scene = new Scene();
    readonly #scenery: Scenery;
    readonly #renderer: WebGLRenderer | undefined;
    readonly #picked = new Vector2(-Infinity);
    #isStale = true;
    #hasFramed = false;

    constructor(private readonly session: Session) {
        this.#scenery = new Scenery(session, new ModelBoxes(session, () => this.#outdate()));
        const { layers, selection } = this.#scenery;
        // The grid is behind everything, or it would fight with every floor.
        this.#grid.material.depthWrite = false;
        this.#grid.renderOrder = -1;
        this.#scene.add(this.#grid, selection.group, ...Object.values(layers).map(({ group }) => group));
        try {
            this.#renderer = new WebGLRenderer({ canvas: this.#canvas, antialias: session.status.entities <= CROWD });
            this.#renderer.setClearColor(BACKGROUND);
        } catch {
            this.element.replaceChildren(
                element("p", { class: "hint" }, "This browser has no WebGL 2, so there is no picture. The rest works."),
            );
            return;
        }
        const toggles = (Object.keys(layers) as LayerName[]).map((name) => this.#createToggle(name));
        this.element.append(
            element(
                "div",
                { class: "layers" },
                ...toggles,
                iconButton("frame", "Frame the selection, or everything", () => this.frame(), "F"),
            ),
        );
        this.#canvas.ariaBusy = "true"; // until the world is first drawn
        this.#listenForClicks();
        this.#canvas.addEventListener("webglcontextrestored", this.#invalidate);
        onResize(this.element, this.#invalidate);
        session.on("select", this.#invalidate);
        session.mirror.on("frame", ({ entities = [], deleted = [], reset, whole }) => {
            if (
                entities.length > 0 ||
                deleted.length > 0 ||
                reset ||
                (whole && !this.#hasFramed && session.mirror.entities.size > 0)
            ) {
                this.#outdate();
            }
        });
    }

    frame(): void {
        if (this.session.selected) {
            this.#scenery.outlineSelected();
            this.#camera.frame(this.#scenery.selection.bounds(), 3);
        } else {
            this.#frameAll();
        }
    }

    #frameAll(): void {
        const { layers, selection } = this.#scenery;
        // A level's lights, pits and endless floors are often far larger than what happens in it.
        const bounds = [layers.shapes, layers.colliders, layers.hierarchy, layers.zones].map((layer) => layer.bounds());
        this.#camera.frame(bounds.find((box) => !box.isEmpty()) ?? selection.bounds(), 0.85);
    }

    #createToggle(name: LayerName): HTMLElement {
        const { group } = this.#scenery.layers[name];
        const flip = () => {
            group.visible = !group.visible;
            toggle.ariaPressed = String(group.visible);
            this.#outdate();
        };
        const toggle = button(name, flip, { "aria-pressed": "true", "data-layer": name });
        return toggle;
    }

    #listenForClicks(): void {
        let pressed = { x: 0, y: 0 };
        this.#canvas.addEventListener("pointerdown", (event) => (pressed = event));
        this.#canvas.addEventListener("click", (event) => {
            if (Math.hypot(event.x - pressed.x, event.y - pressed.y) <= CLICK_PX && event.detail < 2) {
                this.#pick(event);
            }
        });
        this.#canvas.addEventListener("dblclick", () => this.frame());
    }

    /** Zones come last, since they hold other things. Clicking again goes on to what is behind. */
    #pick({ offsetX, offsetY }: MouseEvent): void {
        const { clientWidth, clientHeight } = this.#canvas;
        const { shapes, colliders, hierarchy, zones } = this.#scenery.layers;
        const ray = new Raycaster();
        ray.setFromCamera(
            new Vector2((2 * offsetX) / clientWidth - 1, 1 - (2 * offsetY) / clientHeight),
            this.#camera.lens,
        );
        const hits = [[shapes, colliders, hierarchy], [zones]].flatMap((layers) =>
            layers.flatMap((layer) => layer.hits(ray)).sort((a, b) => a.distance - b.distance),
        );
        const ids = [...new Set(hits.map(({ id }) => id))];
        const isAgain = Math.hypot(offsetX - this.#picked.x, offsetY - this.#picked.y) <= CLICK_PX;
        this.#picked.set(offsetX, offsetY);
        this.session.select(ids[isAgain ? ids.indexOf(this.session.selected?.id ?? 0) + 1 : 0]);
    }

    #outdate(): void {
        this.#isStale = true;
        this.#invalidate();
    }

    #draw(): void {
        const { clientWidth: width, clientHeight: height } = this.element;
        const { mirror } = this.session;
        if (!this.#renderer || width === 0 || height === 0) {
            return;
        }
        // A large world arrives over many frames, and drawing each would only delay the last.
        if (this.#isStale && (mirror.whole || this.#hasFramed)) {
            this.#isStale = false;
            this.#scenery.rebuild();
            if (!this.#hasFramed && mirror.entities.size > 0) {
                this.#hasFramed = true;
                this.#frameAll(); // even if a quick hand has selected something by now
            }
            this.#canvas.ariaBusy = "false";
        }
        this.#scenery.outlineSelected();
        if (
            !this.#renderer.getSize(new Vector2()).equals(new Vector2(width, height)) ||
            this.#renderer.getPixelRatio() !== devicePixelRatio
        ) {
            this.#renderer.setDrawingBufferSize(width, height, devicePixelRatio);
        }
        this.#grid.scale.setScalar(10 ** Math.floor(Math.log10(this.#camera.distance / 5)));
        this.#camera.focus(width / height);
        this.#renderer.render(this.#scene, this.#camera.lens);
    }
}
