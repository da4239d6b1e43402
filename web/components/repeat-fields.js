// When a job is to run: once, or on a schedule. The address holds the choice.

import { chip, select } from './controls.js';
import { div, element, fill, remember } from './dom.js';
import { field } from './field.js';

/** @param {URLSearchParams} query @param {() => void} onChange */
export function repeatFields(query, onChange) {
  const area = div('stack');
  const draw = () => {
    const by = ['cron', 'interval'].find((name) => query.has(name));
    const choose = (/** @type {string} */ name) => () => {
      remember(query, {
        cron: name === 'cron' && '30 2 * * *',
        interval: name === 'interval' && '6h',
      });
      draw();
      onChange();
    };
    const choices = Object.entries({
      ...(!query.has('schedule') && { '': 'once, now' }),
      interval: 'at an interval',
      cron: 'at set times',
    }).map(([name, label]) =>
      chip(label, name === (by ?? ''), choose(name), {
        type: 'radio',
        name: 'when',
        id: `when-${name}`,
      }),
    );
    const oninput = () => {
      remember(query, { [by ?? '']: box.value || ' ' });
      onChange();
    };
    const box = element('input', { value: query.get(by ?? '') ?? '', oninput });
    const help =
      by === 'cron'
        ? 'Minute, hour, day, month and weekday. `30 2 * * *` is every night at 02:30.'
        : 'Such as `30m` or `6h`.';
    fill(
      area,
      Object.assign(div('chips', choices), { role: 'radiogroup', ariaLabel: 'When' }),
      by &&
        div(
          'fields',
          field(by, by === 'cron' ? 'Cron expression' : 'Interval', box, help),
          by === 'cron' &&
            div(
              '',
              select(
                'Time zone',
                ['UTC', ['local', "the hub's"]],
                query.get('timezone'),
                (timezone) => {
                  remember(query, { timezone });
                  onChange();
                },
              ),
            ),
        ),
    );
  };
  draw();
  return area;
}
