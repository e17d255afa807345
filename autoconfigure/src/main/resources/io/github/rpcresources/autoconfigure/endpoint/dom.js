// Elements, number formats and sortable tables. Names come from callers, so they only ever become text nodes.

const byId = id => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === 'style') Object.assign(node.style, value);
    else if (typeof value === 'function') node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(child => child !== undefined));
  return node;
}

const el = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
const note = text => el('p', {class: 'muted'}, text);
const meter = share => el('span', {class: 'meter'}, el('span', {style: {width: Math.min(100, share * 100 || 0) + '%'}}));

/** Makes a format show a dash for a figure that the endpoint left out as unknown. */
const orDash = format => value => (value === undefined ? '\u2013' : format(value));
const threeDigits = value => Number(value.toPrecision(3)).toLocaleString('en-US');
const scaled = (step, units) => orDash(value => {
  let unit = 0;
  for (; value >= step && unit < units.length - 1; unit++) value /= step;
  return threeDigits(value) + units[unit];
});
const PRIORITIES = ['critical', 'high', 'normal', 'low', 'background'];
const format = {
  text: orDash(String),
  priority: rank => PRIORITIES[rank],
  count: scaled(1000, ['', 'k', 'M', 'G', 'T']),
  bytes: scaled(1024, [' B', ' KB', ' MB', ' GB', ' TB']),
  micros: scaled(1000, [' \u00b5s', ' ms', ' s']),
  seconds: orDash(value => format.micros(value * 1e6)),
  cores: orDash(value => value.toFixed(value < 0.1 ? 3 : 2)),
  percent: orDash(share => (share * 100).toFixed(share < 0.1 ? 1 : 0) + '%'),
};

const isText = show => show === format.text || show === format.priority;

/** A table that keeps its header, sort order and scroll position while its rows are replaced. */
class Table {
  /** A column is [title, row => value, (value, row) => content]. Columns shown as text align left. */
  constructor(id, sortedBy, columns) {
    this.host = byId(id);
    this.columns = columns;
    this.sortedBy = columns.findIndex(([title]) => title === sortedBy);
    this.descending = true;
    this.headers = columns.map(([title, , show], index) => el('th', {class: isText(show) ? 'text' : undefined},
      el('button', {type: 'button', click: () => this.sortBy(index)}, title)));
    this.body = el('tbody', {});
    this.table = el('table', {}, el('thead', {}, el('tr', {}, this.headers)), this.body);
    this.empty = note('');
    this.host.append(this.table, this.empty);
    this.show([], '');
  }

  sortBy(index) {
    this.descending = index === this.sortedBy ? !this.descending : !isText(this.columns[index][2]);
    this.sortedBy = index;
    this.draw();
  }

  show(rows, whenEmpty) {
    this.rows = rows;
    this.table.hidden = rows.length === 0;
    this.empty.textContent = rows.length === 0 ? whenEmpty : '';
    this.draw();
  }

  draw() {
    const key = this.columns[this.sortedBy][1];
    const ascending = (a, b) => (typeof a === 'string' ? a.localeCompare(b) : (a ?? -1) - (b ?? -1));
    const rows = [...this.rows].sort((a, b) => ascending(key(a), key(b)) * (this.descending ? -1 : 1));
    this.headers.forEach(header => header.removeAttribute('aria-sort'));
    this.headers[this.sortedBy].setAttribute('aria-sort', this.descending ? 'descending' : 'ascending');
    this.body.replaceChildren(...rows.map(row => el('tr', {}, this.columns.map(([, value, show]) =>
      el('td', isText(show) ? {class: 'text', title: show(value(row))} : {}, show(value(row), row))))));
  }
}
