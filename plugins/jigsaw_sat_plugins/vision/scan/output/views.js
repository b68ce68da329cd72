// Drawing in SVG, and pictures that can be pinched, dragged and tapped.
"use strict";
const byId = id => document.getElementById(id);
const some = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;

function add(parent, name, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return parent.appendChild(element);
}

function addPicture(parent, { picture, size: [width, height] }, more = {}) {
  add(parent, "image", { href: picture, width, height, preserveAspectRatio: "none", ...more });
}

// A shape with a mark's class, on its halo.
function addMark(parent, name, attributes) {
  const halo = add(parent, name, { ...attributes, class: attributes.class === "ring" ? "ring halo" : "halo" });
  return [halo, add(parent, name, attributes)];
}

const addRing = (parent, [cx, cy], r) => addMark(parent, "circle", { cx, cy, r, class: "ring" });

// Rings round some points, with their numbers from 1.
function addNumbered(parent, points, radius) {
  points.forEach(({ x, y }, index) => {
    addRing(parent, [x, y], radius);
    add(parent, "text", { x, y, "font-size": 1.4 * radius, class: "numbered" }).textContent = index + 1;
  });
}

// The second tap of a double tap is dropped: it would land on what the first has brought up.
let lastTap = -Infinity;
const tappedOnce = action => event => {
  const isDouble = event.detail && event.timeStamp - lastTap < 400;
  if (event.detail) lastTap = isDouble ? lastTap : event.timeStamp;
  if (!isDouble) action(event);
};

function element(parent, name, properties) {
  return parent.appendChild(Object.assign(document.createElement(name), properties));
}

function addButton(parent, textContent, action) {
  return element(parent, "button", { textContent, onclick: tappedOnce(action) });
}

class View {
  // `onTap` gets a point of the picture, and how far from it a fingertip reaches. `onShow` is told of each move.
  constructor(svg, onTap = () => {}, onShow = () => {}) {
    Object.assign(this, { svg, onShow, size: [1, 1], box: [0, 0, 1, 1] });
    const fingers = new Map();
    let travel = 0;
    svg.onpointerdown = event => {
      svg.setPointerCapture(event.pointerId);
      travel = fingers.size ? Infinity : 0;
      fingers.set(event.pointerId, event);
    };
    svg.onpointermove = event => {
      const last = fingers.get(event.pointerId);
      if (!last) return;
      const other = [...fingers.values()].find(finger => finger !== last);
      const gap = it => Math.hypot(it.clientX - other.clientX, it.clientY - other.clientY) + 1;
      travel += Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY);
      const from = this.pointAt(last), to = this.pointAt(event);
      this.box[0] += (from.x - to.x) / fingers.size;
      this.box[1] += (from.y - to.y) / fingers.size;
      this.zoom(other ? gap(last) / gap(event) : 1, other ? this.pointAt(other, event) : from);
      fingers.set(event.pointerId, event);
    };
    svg.onpointercancel = event => fingers.delete(event.pointerId);
    svg.onpointerup = event => {
      if (fingers.delete(event.pointerId) && travel < 10) onTap(this.pointAt(event), 24 / svg.getScreenCTM().a);
    };
    svg.onwheel = event => {
      event.preventDefault();
      this.zoom(Math.exp(event.deltaY / 400), this.pointAt(event));
    };
  }

  // The point of the picture under a finger, or midway between two.
  pointAt(one, other = one) {
    const point = new DOMPoint((one.clientX + other.clientX) / 2, (one.clientY + other.clientY) / 2);
    return point.matrixTransform(this.svg.getScreenCTM().inverse());
  }

  zoom(wanted, { x, y }) {
    const [left, top, wide, high] = this.box, share = Math.max(wide, high) / Math.max(...this.size);
    const by = Math.min(Math.max(wanted, 0.02 / share), Math.max(1, 1.2 / share));
    this.show([x + (left - x) * by, y + (top - y) * by, wide * by, high * by]);
  }

  // The middle of the view never leaves the picture.
  show([left, top, wide, high] = [0, 0, ...this.size]) {
    const held = (start, length, whole) => Math.min(Math.max(start, -length / 2), whole - length / 2);
    this.box = [held(left, wide, this.size[0]), held(top, high, this.size[1]), wide, high];
    this.svg.setAttribute("viewBox", this.box.join(" "));
    this.onShow();
  }

  // Brings a thing of this radius into view, large enough to be told from its neighbours.
  reveal({ x, y }, radius) {
    const { width, height } = this.svg.getBoundingClientRect();
    const zoom = Math.max(Math.min(width / this.box[2], height / this.box[3]), 16 / radius);
    const start = (at, room, whole) => room >= whole ? (whole - room) / 2
      : Math.min(Math.max(at - room / 2, -radius), whole - room + radius);
    const wide = width / zoom, high = height / zoom;
    if (width) this.show([start(x, wide, this.size[0]), start(y, high, this.size[1]), wide, high]);
  }
}
