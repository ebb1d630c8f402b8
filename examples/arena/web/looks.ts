// A node for each entity: the shape and colour that the level gives it, dressed up by its key or tag.

import * as THREE from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";
import type { Components, Entity, Looks } from "worldd-client";

type Body = THREE.Mesh<THREE.BufferGeometry, THREE.MeshStandardMaterial>;

export function colorOf({ components }: Entity): THREE.Color {
    const [red, green, blue] = components.material?.color ?? [1, 1, 1];
    return new THREE.Color().setRGB(red, green, blue, THREE.SRGBColorSpace);
}

function geometryOf({ shape, size, radius, height }: NonNullable<Components["meshGeometry"]>): THREE.BufferGeometry {
    switch (shape) {
        case "capsule":
            return new THREE.CapsuleGeometry(radius, height - 2 * radius, 6, 20);
        case "cylinder":
            return new THREE.CylinderGeometry(radius, radius, height, 40);
        case "sphere":
            return new THREE.SphereGeometry(radius);
        default:
            return new RoundedBoxGeometry(...size, 2, 0.04);
    }
}

function bodyOf(geometry: THREE.BufferGeometry, look: THREE.MeshStandardMaterialParameters): Body {
    const body = new THREE.Mesh(geometry, new THREE.MeshStandardMaterial({ roughness: 0.7, ...look }));
    body.castShadow = body.receiveShadow = true;
    return body;
}

/** In greys, on a square of side 1, to be tinted by a material's colour. */
function paint(repeats: number, draw: (pen: CanvasRenderingContext2D) => void): THREE.Texture {
    const canvas = Object.assign(document.createElement("canvas"), { width: 128, height: 128 });
    const pen = canvas.getContext("2d");
    if (pen) {
        pen.scale(128, 128);
        pen.fillStyle = "#fff";
        pen.fillRect(0, 0, 1, 1);
        draw(pen);
    }
    const texture = new THREE.CanvasTexture(canvas);
    texture.wrapS = texture.wrapT = THREE.RepeatWrapping;
    texture.repeat.setScalar(repeats);
    texture.anisotropy = 4;
    return texture;
}

const TILES = paint(5, (pen) => {
    pen.fillStyle = "#b8b8b8";
    pen.fillRect(0, 0, 0.5, 0.5);
    pen.fillRect(0.5, 0.5, 0.5, 0.5);
});

const PLANKS = paint(1, (pen) => {
    pen.fillStyle = "#aaa";
    [0.3, 0.5, 0.7].forEach((y) => pen.fillRect(0, y, 1, 0.02));
    pen.strokeStyle = "#808080";
    pen.lineWidth = 0.13;
    pen.strokeRect(0.06, 0.06, 0.88, 0.88);
    pen.stroke(new Path2D("M0 0L1 1"));
});

function dressFloor(body: Body): void {
    body.material.setValues({ map: TILES, emissive: "#1c2740" });
    body.castShadow = false;
    const edge = { color: "#000", emissive: "#7fe7ff", emissiveIntensity: 0.9 };
    const rock = { color: "#4a4166", flatShading: true };
    body.add(
        bodyOf(new THREE.BoxGeometry(20.3, 0.16, 20.3).translate(0, 0.3, 0), edge),
        bodyOf(
            new THREE.ConeGeometry(14, 9, 4)
                .rotateX(Math.PI)
                .rotateY(Math.PI / 4)
                .translate(0, -5, 0),
            rock,
        ),
    );
}

function dressGoal(body: Body): void {
    const glow = { color: "#5cffe0", transparent: true, side: THREE.DoubleSide, depthWrite: false };
    const ring = new THREE.TorusGeometry(1.5, 0.06, 8, 48).rotateX(Math.PI / 2);
    const beam = new THREE.CylinderGeometry(1.5, 1.5, 0.7, 48, 1, true).translate(0, 0.35, 0);
    body.material.emissive.set("#0c5a50");
    body.add(
        new THREE.Mesh(ring, new THREE.MeshBasicMaterial(glow)),
        new THREE.Mesh(beam, new THREE.MeshBasicMaterial({ ...glow, opacity: 0.14 })),
    );
}

function dressGem(body: Body): void {
    body.geometry = new THREE.DodecahedronGeometry(0.36);
    body.material.setValues({ flatShading: true, roughness: 0.25, emissive: "#0f7a6b" });
}

function dressPlayer(body: Body): void {
    body.material.roughness = 0.4;
    const pack = new RoundedBoxGeometry(0.5, 0.65, 0.26, 2, 0.08).translate(0, 0.1, 0.42);
    body.add(bodyOf(pack, { color: "#e8ebf7" }));
}

function dress(body: Body, { key, tags, components }: Entity): void {
    if (key === "floor") {
        dressFloor(body);
    } else if (key === "goal") {
        dressGoal(body);
    } else if (tags.includes("gem")) {
        dressGem(body);
    } else if (tags.includes("player")) {
        dressPlayer(body);
    } else if (tags.includes("crate")) {
        body.material.map = PLANKS;
    } else if (components.meshGeometry?.shape === "cylinder") {
        body.material.setValues({ roughness: 0.3, emissive: "#9a6a00" });
    }
}

const isBody = (part: THREE.Object3D): part is Body => part instanceof THREE.Mesh;

/** An entity's node is a group, so that its own meshes can be told from its children's. */
function ownBody(node: THREE.Group): Body | undefined {
    return node.children.find(isBody);
}

export const looks: Looks<THREE.Group> = {
    create(entity) {
        const node = new THREE.Group();
        if (entity.components.meshGeometry) {
            const body = bodyOf(geometryOf(entity.components.meshGeometry), { color: colorOf(entity) });
            dress(body, entity);
            node.add(body);
        }
        return node;
    },

    change(node, entity, { components }) {
        if (components.includes("material")) {
            ownBody(node)?.material.color.copy(colorOf(entity));
        }
    },

    destroy(node) {
        ownBody(node)?.traverse((part) => {
            if (isBody(part)) {
                part.geometry.dispose();
                part.material.dispose();
            }
        });
    },
};
