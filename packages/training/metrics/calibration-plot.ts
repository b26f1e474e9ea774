import { range } from 'es-toolkit'
import type { Calibration } from './calibration.ts'

// In pixels.
const PLOT_SIZE = 320
const MARGIN = { left: 56, top: 20, right: 24, bottom: 52 }

/** An SVG of accuracy against confidence. A dot's area and label give its answer count. */
export function renderCalibrationPlot({ bins }: Calibration): string {
  const x = (computePercentage: number): number => Math.round(MARGIN.left + (PLOT_SIZE * computePercentage) / 100)
  const y = (computePercentage: number): number =>
    Math.round(MARGIN.top + PLOT_SIZE - (PLOT_SIZE * computePercentage) / 100)
  const maxCount = Math.max(...bins.map(({ answers }) => answers))
  const grid = range(0, 101, 20).flatMap((index) => [
    `<path d="M${x(0)} ${y(index)}H${x(100)}M${x(index)} ${y(0)}V${y(100)}" stroke="#e4e4e4"/>`,
    `<text x="${x(index)}" y="${y(0) + 18}">${index / 100}</text>`,
    `<text x="${x(0) - 8}" y="${y(index) + 4}" text-anchor="end">${index}%</text>`,
  ])
  const dots = bins.flatMap(({ answers, confidence, right }) => {
    if (confidence === null || right === null) return []
    const radius = Math.round(2 + 8 * Math.sqrt(answers / maxCount))
    return [
      `<circle cx="${x(confidence)}" cy="${y(right)}" r="${radius}" fill="#2563b0"/>`,
      `<text x="${x(confidence)}" y="${y(right) + radius + 13}">${answers}</text>`,
    ]
  })
  const [width, height] = [x(100) + MARGIN.right, y(0) + MARGIN.bottom]
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="sans-serif" font-size="12" text-anchor="middle">`,
    '<title>Right answers by confidence</title>',
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    ...grid,
    `<path d="M${x(0)} ${y(0)}L${x(100)} ${y(100)}" stroke="#888" stroke-dasharray="4"/>`,
    ...dots,
    `<text x="${x(50)}" y="${y(0) + 40}">confidence</text>`,
    `<text transform="translate(14 ${y(50)}) rotate(-90)">right</text>`,
    '</svg>\n',
  ].join('\n')
}
