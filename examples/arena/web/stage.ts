// The renderer, the light, and a camera that follows the player.

import * as THREE from "three";

const CAMERA_OFFSET = new THREE.Vector3(0, 13, 19);
/** The camera goes this share of the way from the middle to the player, which keeps the whole arena in view. */
const FOLLOW = 0.45;

function makeSun(): THREE.DirectionalLight {
    const sun = new THREE.DirectionalLight("#ffe6cc", 2.6);
    sun.position.set(-10, 18, 9);
    sun.castShadow = true;
    sun.shadow.mapSize.setScalar(1024);
    sun.shadow.normalBias = 0.04;
    Object.assign(sun.shadow.camera, { left: -15, right: 15, top: 15, bottom: -15, near: 5, far: 40 });
    return sun;
}

export class Stage {
    readonly scene = new THREE.Scene().add(makeSun(), new THREE.HemisphereLight("#b9c8ff", "#e0a9a0", 1.9));
    readonly #camera = new THREE.PerspectiveCamera(42, 1, 0.5, 120);
    readonly #focus = new THREE.Vector3();
    readonly #renderer: THREE.WebGLRenderer;
    readonly #clock = new THREE.Clock();

    constructor(canvas: HTMLCanvasElement) {
        this.#renderer = new THREE.WebGLRenderer({ canvas, antialias: true, alpha: true });
        this.#renderer.shadowMap.enabled = true;
        addEventListener("resize", () => this.#fit());
        this.#fit();
    }

    draw(followed: THREE.Object3D | undefined): void {
        const { x = 0, z = 0 } = followed?.position ?? {};
        const goal = new THREE.Vector3(x, 0, z).clampScalar(-12, 12).multiplyScalar(FOLLOW);
        this.#focus.lerp(goal, 1 - Math.exp(-5 * this.#clock.getDelta()));
        this.#camera.position.copy(this.#focus).add(CAMERA_OFFSET);
        this.#camera.lookAt(this.#focus);
        this.#renderer.render(this.scene, this.#camera);
    }

    /** Where a point above a node is on the page, in pixels. */
    project(node: THREE.Object3D, metresAbove: number): { x: number; y: number } {
        const point = node.getWorldPosition(new THREE.Vector3());
        const { x, y } = point.setY(point.y + metresAbove).project(this.#camera);
        return { x: ((1 + x) / 2) * innerWidth, y: ((1 - y) / 2) * innerHeight };
    }

    #fit(): void {
        this.#renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
        this.#renderer.setSize(innerWidth, innerHeight, false);
        this.#camera.aspect = innerWidth / innerHeight;
        this.#camera.zoom = Math.min(this.#camera.aspect / 1.4, 1);
        this.#camera.updateProjectionMatrix();
    }
}
