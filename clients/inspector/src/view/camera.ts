// A camera that orbits a point, by pointer or by keys.

import { type Box3, MathUtils, PerspectiveCamera, Sphere, Spherical, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

const KEY_RADIANS = Math.PI / 24;
const KEY_ZOOM = 1.25;

export class OrbitCamera {
    readonly lens = new PerspectiveCamera(45);
    readonly #controls: OrbitControls;

    constructor(surface: HTMLElement, moved: () => void) {
        this.lens.position.set(6, 7, 11);
        this.#controls = new OrbitControls(this.lens, surface);
        this.#controls.zoomToCursor = true;
        this.#controls.addEventListener("change", moved);
        surface.addEventListener("keydown", (event) => this.#press(event));
    }

    get distance(): number {
        return this.#controls.getDistance();
    }

    /** Call it before each picture. The depth range follows the distance, so that any scale of world can be seen. */
    focus(aspect: number): void {
        Object.assign(this.lens, {
            aspect,
            near: this.distance / 100,
            far: this.distance * 1000,
        }).updateProjectionMatrix();
    }

    /** Looks at a box from the present direction. `room` is how many times its size the view is to take in. */
    frame(box: Box3, room: number): void {
        const { center, radius } = box.getBoundingSphere(new Sphere());
        if (!box.isEmpty() && Number.isFinite(radius)) {
            const distance = (Math.max(radius, 0.5) * room) / Math.sin(MathUtils.degToRad(this.lens.fov / 2));
            this.lens.position.sub(this.#controls.target).setLength(distance).add(center);
            this.#controls.target.copy(center);
            this.#controls.update();
        }
    }

    #press(event: KeyboardEvent): void {
        const is = (...keys: string[]) => Number(keys.includes(event.key));
        const [right, up, out] = [
            is("ArrowRight") - is("ArrowLeft"),
            is("ArrowUp") - is("ArrowDown"),
            is("-") - is("+", "="),
        ];
        if ((right === 0 && up === 0 && out === 0) || event.ctrlKey || event.metaKey) {
            return;
        }
        event.preventDefault();
        const { target } = this.#controls;
        const offset = new Spherical().setFromVector3(this.lens.position.clone().sub(target));
        if (event.shiftKey) {
            target.add(
                new Vector3(right, up, 0).applyQuaternion(this.lens.quaternion).multiplyScalar(offset.radius / 20),
            );
        } else {
            offset.theta += right * KEY_RADIANS;
            offset.phi -= up * KEY_RADIANS;
        }
        offset.radius *= KEY_ZOOM ** out;
        this.lens.position.setFromSpherical(offset.makeSafe()).add(target);
        this.#controls.update();
    }
}
