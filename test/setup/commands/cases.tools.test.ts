import { testCases } from './cases.ts';

testCases(['go', 'make', 'python3']);
