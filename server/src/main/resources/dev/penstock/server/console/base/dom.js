// Builds and updates elements. A string is always text: nothing here parses markup.

const SVG_TAGS = new Set(['svg', 'path']);
const HANDLERS = ['onclick', 'oninput', 'onchange', 'onsubmit', 'onkeydown'];

/** The tag may carry classes, as in `div.card.wide`. Attributes and children that are false or missing are left out. */
export function element(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split('.');
  const node = SVG_TAGS.has(name)
    ? document.createElementNS('http://www.w3.org/2000/svg', name)
    : document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) {
    if (HANDLERS.includes(key)) {
      node[key] = value;
    } else if (isPresent(value)) {
      setAttribute(node, key, value === true ? '' : value);
    }
  }
  if (classes.length > 0) {
    node.classList.add(...classes);
  }
  node.append(...flatten(children));
  return node;
}

/** Makes the parent's children equal to these, and keeps the nodes that it can, so that focus and selection last. */
export function update(parent, ...children) {
  const wanted = flatten(children).map(child => (child instanceof Node ? child : new Text(child)));
  wanted.forEach((child, index) => {
    const present = parent.childNodes[index];
    if (!present) {
      parent.append(child);
    } else if (present.nodeName === child.nodeName) {
      imitate(present, child);
    } else {
      present.replaceWith(child);
    }
  });
  while (parent.childNodes.length > wanted.length) {
    parent.lastChild.remove();
  }
}

function imitate(node, model) {
  if (node instanceof Text) {
    if (node.data !== model.data) {
      node.data = model.data;
    }
    return;
  }
  for (const key of node.getAttributeNames()) {
    if (!model.hasAttribute(key)) {
      node.removeAttribute(key);
    }
  }
  for (const {name, value} of model.attributes) {
    if (node.getAttribute(name) !== value) {
      setAttribute(node, name, value);
    }
  }
  for (const key of HANDLERS) {
    node[key] = model[key];
  }
  update(node, [...model.childNodes]);
}

/** The page's policy refuses the attribute `style`, and allows the property. */
function setAttribute(node, key, value) {
  if (key === 'style') {
    node.style.cssText = value;
  } else {
    node.setAttribute(key, value);
  }
}

const isPresent = value => value !== undefined && value !== null && value !== false;
const flatten = children => children.flat(Infinity).filter(isPresent);
