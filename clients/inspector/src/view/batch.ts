// Every use of one shape in one style, drawn by one call.

import * as three from "three";
import type { Shape } from "./shapes.js";

export type Style = "solid" | "glass" | "lines" | "overlay";
export type Tint = readonly [r: number, g: number, b: number, a: number];

/** A matrix, then a colour. */
const STRIDE = 20;

// The light is the inspector's own, so that a level without any can still be seen.
const vertexShader = `
    attribute vec4 column0, column1, column2, column3, tint;
    varying vec4 shade;
    void main() {
        gl_Position = projectionMatrix * viewMatrix * mat4(column0, column1, column2, column3) * vec4(position, 1.0);
        shade = tint;
        #ifdef LIT
        vec3 x = column0.xyz, y = column1.xyz, z = column2.xyz;
        vec3 facing = normalize(mat3(cross(y, z), cross(z, x), cross(x, y)) * normal) * sign(dot(x, cross(y, z)));
        shade.rgb *= 0.62 + 0.38 * dot(facing, vec3(0.33, 0.8, 0.5));
        #endif
    }`;
const fragmentShader = "varying vec4 shade; void main() { gl_FragColor = shade; }";

// Faces are pushed back a little, so that a collider's outline shows on the mesh that it fits.
const faces = {
    vertexShader,
    fragmentShader,
    defines: { LIT: "" },
    side: three.DoubleSide,
    polygonOffset: true,
    polygonOffsetFactor: 1,
    polygonOffsetUnits: 1,
};
const MATERIALS: Record<Style, three.Material> = {
    solid: new three.ShaderMaterial(faces),
    glass: new three.ShaderMaterial({ ...faces, transparent: true, depthWrite: false }),
    lines: new three.ShaderMaterial({ vertexShader, fragmentShader, transparent: true }),
    overlay: new three.ShaderMaterial({ vertexShader, fragmentShader, transparent: true, depthTest: false }),
};

export class Batch {
    readonly object: three.Mesh | three.LineSegments;
    /** One copy, which is moved from place to place to be picked or measured. */
    readonly #probe: three.Mesh;
    readonly #geometry = new three.InstancedBufferGeometry();
    #buffer = new three.InstancedInterleavedBuffer(new Float32Array(0), STRIDE);
    #numbers = new Float32Array(4 * STRIDE);
    #ids: number[] = [];

    constructor(shape: Shape, style: Style, isCoarse: boolean) {
        const solid = shape.solid(isCoarse);
        const hasFaces = style === "solid" || style === "glass";
        const drawn = hasFaces ? solid : (shape.lines?.() ?? new three.EdgesGeometry(solid, 10));
        this.#geometry.setIndex(drawn.index).attributes = { ...drawn.attributes };
        this.#probe = new three.Mesh(solid, MATERIALS.solid);
        this.object = new (hasFaces ? three.Mesh : three.LineSegments)(this.#geometry, MATERIALS[style]);
        this.object.frustumCulled = false;
        this.object.renderOrder = Object.keys(MATERIALS).indexOf(style);
    }

    get isEmpty(): boolean {
        return this.#ids.length === 0;
    }

    clear(): void {
        this.#ids = [];
    }

    add(id: number, matrix: three.Matrix4, tint: Tint): void {
        const offset = this.#ids.length * STRIDE;
        if (offset === this.#numbers.length) {
            const grown = new Float32Array(2 * offset);
            grown.set(this.#numbers);
            this.#numbers = grown;
        }
        matrix.toArray(this.#numbers, offset);
        this.#numbers.set(tint, offset + 16);
        this.#ids.push(id);
    }

    upload(): void {
        if (this.#buffer.array !== this.#numbers) {
            // three.js notes a geometry's capacity once, until it is disposed of.
            this.dispose();
            this.#buffer = new three.InstancedInterleavedBuffer(this.#numbers, STRIDE);
            ["column0", "column1", "column2", "column3", "tint"].forEach((name, place) => {
                this.#geometry.setAttribute(name, new three.InterleavedBufferAttribute(this.#buffer, 4, 4 * place));
            });
        }
        this.#buffer.needsUpdate = true;
        this.#geometry.instanceCount = this.#ids.length;
    }

    /** Calls `visit` with the probe in the place of each use. */
    each(visit: (id: number, probe: three.Mesh) => void): void {
        this.#ids.forEach((id, place) => {
            this.#probe.matrixWorld.fromArray(this.#numbers, place * STRIDE);
            visit(id, this.#probe);
        });
    }

    dispose(): void {
        this.#geometry.dispose();
    }
}
