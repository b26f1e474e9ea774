import { clamp } from 'es-toolkit/math'
import type { Box } from '../core/page.ts'
import type { Frame } from './extracted-page.ts'

export type Size = { width: number; height: number }

export type Point = { x: number; y: number }

/** `[a, b, c, d, e, f]`, which takes (x, y) to (ax + cy + e, bx + dy + f). */
export type Transform = readonly [number, number, number, number, number, number]

export const QUARTER_TURN = Math.PI / 2
export const DEGREE = Math.PI / 180

export function transformPoint([a, b, c, d, e, f]: Transform, x: number, y: number): Point {
  return { x: a * x + c * y + e, y: b * x + d * y + f }
}

export function composeTransforms(first: Transform, second: Transform): Transform {
  const [a, b, c, d] = second
  const { x, y } = transformPoint(second, first[4], first[5])
  return [
    a * first[0] + c * first[1],
    b * first[0] + d * first[1],
    a * first[2] + c * first[3],
    b * first[2] + d * first[3],
    x,
    y,
  ]
}

/** Rotates clockwise about the origin, then translates the origin to (x, y). */
export function createRotation(angle: number, x = 0, y = 0): Transform {
  const cos = Math.cos(angle)
  const sin = Math.sin(angle)
  return [cos, sin, -sin, cos, x, y]
}

/** The axis-aligned bounding box of a transformed frame. */
export function transformFrame([a, b, c, d, e, f]: Transform, { left, top, right, bottom }: Frame): Frame {
  return {
    left: Math.min(a * left, a * right) + Math.min(c * top, c * bottom) + e,
    top: Math.min(b * left, b * right) + Math.min(d * top, d * bottom) + f,
    right: Math.max(a * left, a * right) + Math.max(c * top, c * bottom) + e,
    bottom: Math.max(b * left, b * right) + Math.max(d * top, d * bottom) + f,
  }
}

export function toFrame({ width, height }: Size): Frame {
  return { left: 0, top: 0, right: width, bottom: height }
}

export function unionFrames(a: Frame, b: Frame): Frame {
  return {
    left: Math.min(a.left, b.left),
    top: Math.min(a.top, b.top),
    right: Math.max(a.right, b.right),
    bottom: Math.max(a.bottom, b.bottom),
  }
}

export function getWidth(frame: Frame): number {
  return frame.right - frame.left
}

export function getHeight(frame: Frame): number {
  return frame.bottom - frame.top
}

export function getArea(frame: Frame): number {
  return getWidth(frame) * getHeight(frame)
}

export function getIntersectionArea(a: Frame, b: Frame): number {
  const width = Math.min(a.right, b.right) - Math.max(a.left, b.left)
  const height = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top)
  return width > 0 && height > 0 ? width * height : 0
}

/** The part of a frame that lies on the page, in fractions of the page. */
export function toBox(frame: Frame, page: Size): Box {
  const left = clamp(frame.left / page.width, 0, 1)
  const top = clamp(frame.top / page.height, 0, 1)
  const right = clamp(frame.right / page.width, 0, 1)
  const bottom = clamp(frame.bottom / page.height, 0, 1)
  return { left, top, width: right - left, height: bottom - top }
}

/** From 0 to pi radians. */
export function getAngleDifference(a: number, b: number): number {
  const difference = Math.abs(a - b) % (2 * Math.PI)
  return Math.min(difference, 2 * Math.PI - difference)
}
