import { runtime } from './instance.js';

runtime.register();
