// @ts-check
// The replies of /api/v1, as far as the console reads them. /openapi.json has them in full.

/** @typedef {{name: string, role: string}} Caller */
/** @typedef {{next_after?: string}} Paged */

/** @typedef {{id: string, service_type_id: string, state: string, health?: string, revision: number, busy?: string, created_at: string}} Summary */
/** @typedef {{name: string, type: string, instances: number, depends_on: string[], state: string, message?: string}} GraphNode */
/** @typedef {{node: string, name: string, addresses?: string[]}} Component */
/** @typedef {{node?: string, kind: string, name: string, target: string}} Resource */
/** @typedef {Summary & {nodes: GraphNode[], components: Component[], resources: Resource[], outputs: Record<string, unknown>, operations: Operation[]}} Deployment */

/**
 * @typedef {{id: string, deployment_id: string, kind: string, status: string, cause?: string, revision?: number, warnings?: string[],
 *   waiting_for_pools?: string[], requested_by?: string, created_at: string, finished_at?: string, workflow_url: string}} Operation
 */
/** @typedef {{position: number, time: string, level: string, type: string, undo?: boolean, node?: string, message: string}} OperationEvent */
/** @typedef {{operation: Operation, nodes: {node: string, state: string, message?: string}[]}} Progress */

/** @typedef {{id: string, version?: string, current: boolean}} HeldPolicy */
/** @typedef {{node: string, name: string, image: string, replicas: number, configuration?: unknown, policies: HeldPolicy[]}} Configured */
/** @typedef {{inputs: Record<string, unknown>, components: Configured[]}} Configuration */
/** @typedef {{number: number, status: string, summary: string, operation_id: string, requested_by?: string, created_at: string, inputs: Record<string, unknown>}} Revision */
/** @typedef {Paged & {checked_at?: string, drift: {node?: string, object: string, problem: string, detail?: string, since: string}[]}} DriftReport */

/** @typedef {{name: string, type?: string, description?: string, required: boolean, secret?: boolean, default?: unknown, choices?: unknown[]}} Input */
/** @typedef {{id: string, name: string, version: number, description?: string, inputs?: Input[]}} ServiceType */
/** @typedef {{file?: string, line: number, column: number, message: string}} Finding */
/** @typedef {{node: string, need: string, wanted: string, amount: number, provider?: string}} Homing */
/** @typedef {{name: string, type: string, instances: number, depends_on: string[], steps: string[]}} PlannedNode */
/** @typedef {{valid: boolean, problems: Finding[], warnings: Finding[], nodes?: PlannedNode[], secrets?: string[], homing?: Homing[], note?: string}} Plan */

/** @typedef {{name: string, deployment: string, version?: string, behind: boolean, reason?: string, replicas: {name: string, problem?: string}[]}} Holder */
/**
 * @typedef {Paged & {id: string, state: string, version?: string, revision?: string, problem?: string, checked_at?: string,
 *   component_count: number, behind_count: number, components?: Holder[]}} Policy
 */
/**
 * @typedef {{engine: string, notifications?: {connected: boolean, problem?: string}, catch_up: {running: boolean, succeeded_at?: string},
 *   pending: Record<string, number>, unconfirmed_removals: string[], problems: {subject: string, problem: string}[], workflow_url: string}} Delivery
 */

/**
 * @typedef {{id: string, deployment_id: string, node: string, instance: number, attempt: number, cloud: string, template: string, state: string,
 *   private_address?: string, public_address?: string, cause?: string, problem?: string, created_at: string, workflow_url: string}} Machine
 */
/** @typedef {{name: string, driver: string, templates: string[], problem?: string, sweep: {succeeded_at?: string, problem?: string, strays: unknown[]}}} Cloud */

/** @typedef {{name: string, capacity?: number, used: number, consumers: number}} Offer */
/** @typedef {{deployment: string, node: string, offer: string, amount: number, since: string}} Share */
/** @typedef {Paged & {id: string, deployment?: string, state: string, type?: string, location?: {name?: string}, offers: Offer[], consumers: Share[]}} Provider */
/** @typedef {{name: string, workers: string[], pollers: unknown[], backlog: number, backlog_age_seconds: number, concurrency: number, rate?: number}} Pool */

export {};
