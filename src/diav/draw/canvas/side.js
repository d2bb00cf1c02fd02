// Sides: the rows or the columns of a panel, and the stretch of them that is on screen.

import { clamp, lowerBound } from "./basics.js";

export const FINE = 65536; // The camera moves in such fractions of a cell.

export class Side {
  constructor(size, strips) {
    this.size = BigInt(size);
    this.strips = strips.map((strip) => ({
      ...strip,
      step: strip.step && BigInt(strip.step),
      run: strip.step ? Number(strip.step) : Number(size) / strip.levels.length,
    }));
    this.offset = 0n;
    this.scale = 1;
  }

  /** Sets the pixels to a cell. A side that is shorter than its room is centred in it. */
  rescale(scale) {
    this.scale = scale;
    this.length = Math.min(this.room, Number(this.size) * scale);
    this.start = Math.round(this.margin + (this.room - this.length) / 2);
    this.end = this.start + this.length;
  }

  span(pixels) {
    return BigInt(Math.round((pixels / this.scale) * FINE));
  }

  moveTo(offset) {
    const most = this.length < this.room ? 0n : this.size * BigInt(FINE) - this.span(this.length);
    this.offset = clamp(offset, 0n, most > 0n ? most : 0n);
  }

  zoomAt(pixel, scale) {
    const anchor = this.offset + this.span(pixel - this.start);
    this.rescale(scale);
    this.moveTo(anchor - this.span(pixel - this.start));
  }

  pixel(cell) {
    return this.start + (Number(cell * BigInt(FINE) - this.offset) / FINE) * this.scale;
  }

  cell(pixel) {
    return clamp((this.offset + this.span(pixel - this.start)) / BigInt(FINE), 0n, this.size - 1n);
  }

  /** The cells on screen, and within some pixels of it, as [start, stop]. */
  visible(beyond = 0) {
    return [this.cell(this.start - beyond), this.cell(this.end + beyond - 0.01) + 1n];
  }

  reveal(cell) {
    const [before, after] = [this.pixel(cell) - this.start, this.pixel(cell + 1n) - this.end];
    this.moveTo(this.offset + this.span(before < 0 ? before : Math.max(after, 0)));
  }

  /** A strip's runs that meet some cells, each as [start, stop, level]. */
  *runs({ step, labels, edges, levels }, [from, to] = this.visible()) {
    if (step) {
      for (let at = from / step; at * step < to; at++) {
        yield [at * step, (at + 1n) * step, Number(at % BigInt(labels.length))];
      }
      return;
    }
    for (let at = lowerBound(edges, Number(from) + 1) - 1; edges[at] < to; at++) {
      yield [BigInt(edges[at]), BigInt(edges[at + 1]), levels[at]];
    }
  }

  levels(cell) {
    return this.strips.map((strip) => this.runs(strip, [cell, cell + 1n]).next().value[2]);
  }

  /** The strips whose runs take at least some pixels. */
  resolved(pixels) {
    return this.strips.filter((strip) => strip.run * this.scale >= pixels);
  }

  /** The stretches of pixels that a rule reaches, given the labels that it allows in each strip. */
  traced(allowed) {
    let runs = [this.visible(8)];
    this.resolved(2).forEach((strip, at) => {
      if (!allowed[at]) return;
      runs = runs.flatMap((run) => [...this.runs(strip, run)].filter((each) => allowed[at][each[2]]));
    });
    return runs.map(([start, stop]) => [this.pixel(start), this.pixel(stop)]);
  }
}
