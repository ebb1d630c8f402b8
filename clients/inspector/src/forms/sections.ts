// Divides an entity into the sections that the properties panel shows, each with the commands that change it.

import type { Entity, Fields } from "worldd-client";
import type { Described, FieldSchema } from "../protocol.js";
import { isFields } from "../text.js";

export type Command = [method: string, params: object];

export interface Field {
    name: string;
    /** As `sample` takes it. */
    address: string;
    schema: FieldSchema;
    read(): unknown;
    write(value: unknown): Command;
}

export interface Section {
    name: string;
    description: string | undefined;
    fields: Field[];
    removal?: Command;
}

/** These are shown as the entity's own, and not as components. */
export const IDENTITY_COMPONENTS = ["name", "tags", "parentId"];

const LAST = ["mesh", "meshGeometry", "material"];

function identitySection(entity: Entity): Section {
    const set =
        (component: string) =>
        (value: unknown): Command => ["set", { entity: entity.id, component, value: { [component]: value } }];
    const field = (name: "name" | "key" | "tags" | "parent", schema: FieldSchema, write: Field["write"]): Field => ({
        name,
        address: name,
        schema,
        read: () => entity[name],
        write,
    });
    return {
        name: "entity",
        description: undefined,
        fields: [
            field("name", { "x-type": "string", description: "A label, which need not be unique." }, set("name")),
            field("key", { "x-type": "string", readOnly: true, description: "Given when it is created." }, set("key")),
            field("tags", { description: "A list of strings to find it by." }, set("tags")),
            field(
                "parent",
                { "x-type": "entity", description: "An id, a key or a name; empty for the scene root." },
                (parent) => ["setParent", { entity: entity.id, parent }],
            ),
        ],
    };
}

/** `path` is a component's name, and perhaps that of a part which has a schema of its own, as in `physics.collider`. */
function componentSection(entity: Entity, path: string[], described: Described | undefined): Section {
    const name = path.join(".");
    const read = () =>
        path.reduce<unknown>((value, step) => (isFields(value) ? value[step] : undefined), entity.components);
    const write = (value: unknown): Command => ["set", { entity: entity.id, component: name, value }];
    const properties = described?.params.properties;
    const fields: Field[] = properties
        ? Object.entries(properties).map(([field, schema]) => ({
              name: field,
              address: `${name}.${field}`,
              schema,
              read: () => (read() as Fields | undefined)?.[field],
              write: (value) => write({ [field]: value }),
          }))
        : [{ name: "value", address: name, schema: {}, read, write }];
    const removal: Command = ["remove", { entity: entity.id, component: name }];
    return { name, description: described?.description, fields, ...(name !== "transform" && { removal }) };
}

export function componentPaths({ components }: Entity, schemas: Map<string, Described>): string[][] {
    const rank = (name: string) => (name === "transform" ? -2 : LAST.indexOf(name));
    return Object.keys(components)
        .sort((a, b) => rank(a) - rank(b) || a.localeCompare(b))
        .flatMap((name) => {
            const value = components[name];
            const parts = isFields(value) ? Object.keys(value).filter((part) => schemas.has(`${name}.${part}`)) : [];
            return parts.length > 0 ? parts.map((part) => [name, part]) : [[name]];
        });
}

export function sectionsOf(entity: Entity, schemas: Map<string, Described>): Section[] {
    const components = componentPaths(entity, schemas).map((path) =>
        componentSection(entity, path, schemas.get(path.join("."))),
    );
    return [identitySection(entity), ...components];
}
