import { render } from 'preact';
import { Gate } from './gate.js';
import { Pointer } from './pages/pointer.js';
import { keepFocus } from './ui/focus.js';
import { ignoreRepeatedPresses } from './ui/hooks.js';

// The routes are beside this page, wherever a proxy has put it, and whether or not its address ends in a slash.
const { lost } = document.body.dataset;
const folder = lost === 'root' ? location.pathname.replace(/\/*$/, '/') : location.pathname.replace(/[^/]*\/*$/, '');
const base = location.origin + folder;

ignoreRepeatedPresses();
keepFocus();
render(lost ? <Pointer base={base} /> : <Gate base={base} />, document.body.appendChild(document.createElement('div')));
