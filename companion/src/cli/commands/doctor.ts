import { findCheckout } from '../../base/git/checkout.ts';
import { diagnose, renderDiagnosis } from '../../setup/doctor/doctor.ts';
import { type CommonOptions, reportingCommand } from '../command.ts';
import { paint, report } from '../output.ts';

export default reportingCommand(
  'doctor',
  'Check this machine and this repository. Exits 1 if there is a problem.',
  'yah doctor --cwd ~/code/shop',
).action(async (options: CommonOptions) => {
  const diagnosis = await diagnose(findCheckout(options.cwd));
  report(options, diagnosis, () => renderDiagnosis(diagnosis, paint));
  if (diagnosis.findings.some(({ level }) => level === 'problem')) process.exitCode = 1;
});
