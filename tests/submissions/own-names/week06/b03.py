# garch_wk6.py  (ported from my .m file)
# I prefer to see the likelihood, so no toolbox. Variance recursion = 1st order IIR filter.
import numpy as np
import matplotlib.pyplot as plt
from scipy.signal import lfilter
from scipy.optimize import minimize
from scipy.special import gammaln

plt.close('all');

raw = np.genfromtxt('Returns.csv', delimiter=',', skip_header=1, dtype=str);
tt = raw[:,0].astype('datetime64[D]');
X = 100*raw[:,1:].astype(float);      # percent. cols: AAPL C GE INTC JPM MCD MSFT XOM
N = X.shape[0];

def hfilt(th, u):
    w = 0.94**np.arange(75); h0 = w@u[:75]**2/w.sum();     # initial condition
    drive = th[0] + th[1]*np.r_[h0, u[:-1]**2];
    return lfilter([1], [1, -th[2]], drive, zi=[th[2]*h0])[0]

def cost(th, u):
    h = hfilt(th, u);
    if len(th) == 3:
        L = -0.5*(np.log(2*np.pi*h) + u**2/h);
    else:
        v = th[3];
        L = gammaln((v+1)/2) - gammaln(v/2) - 0.5*np.log(np.pi*(v-2)*h) - (v+1)/2*np.log1p(u**2/h/(v-2));
    return -L.mean()

def garchfit(u, fat):
    th0 = [0.02*u.var(), 0.08, 0.90] + [7]*fat;
    lims = [(1e-10, None), (0, 1), (0, 0.999)] + [(2.1, 80)]*fat;
    o = minimize(cost, th0, args=(u,), method='SLSQP', bounds=lims, options={'ftol':1e-12, 'maxiter':400});
    k = len(th0);
    return o.x, hfilt(o.x, u), 2*N*o.fun + np.array([2*k, k*np.log(N)]), o

def xcorr(u, M):
    u = u - u.mean();
    return np.array([u[m:]@u[:-m] for m in range(1, M+1)])/(u@u)

#%% check against lecture (JPM)
uJ = X[:,4];
thJn, hJn, icJn, oJn = garchfit(uJ, 0);
thJt, hJt, icJt, oJt = garchfit(uJ, 1);
print('JPM gauss  a+b=%.4f  AIC=%.2f BIC=%.2f' % (thJn[1]+thJn[2], *icJn));
print('JPM t      nu=%.2f     AIC=%.2f BIC=%.2f' % (thJt[3], *icJt));
eJ = uJ/np.sqrt(hJt);

#%% (1)
uA = X[:,0];
thAn, hAn, icAn, _ = garchfit(uA, 0);
thAt, hAt, icAt, _ = garchfit(uA, 1);
print('AAPL gauss AIC=%.2f BIC=%.2f' % tuple(icAn));
print('AAPL t     AIC=%.2f BIC=%.2f' % tuple(icAt));
# t has the lower cost after either penalty, so the noise is heavy tailed. Take t.

#%% (2)
print('AAPL gauss alpha=%.4f beta=%.4f alpha+beta=%.4f' % (thAn[1], thAn[2], thAn[1]+thAn[2]));
# alpha+beta is the pole of the system, and being just inside the unit circle
# it gives an impulse response that dies out with a time constant of ~115 days.

#%% (3)
plt.figure(1); plt.plot(tt, hAn, 'b'); plt.grid(True);
plt.ylabel('volatility [%/day]'); plt.title('AAPL conditional volatility');
plt.show();
# Big transient in Oct 2000 (dot com bust), everything later is small by comparison.

#%% (4)
M = 20; lag = np.arange(1, M+1);
r1 = xcorr(uJ**2, M); r2 = xcorr(eJ**2, M);
plt.figure(2);
plt.subplot(2,1,1); plt.stem(lag, r1); plt.ylim(-.1, .4); plt.title('JPM return^2');
plt.subplot(2,1,2); plt.stem(lag, r2); plt.ylim(-.1, .4); plt.title('JPM std residual^2');
plt.show();
print('rho(1): %.3f -> %.3f' % (r1[0], r2[0]));
# GARCH works like an automatic gain control. It strips off the slow amplitude
# modulation (the clusters) and leaves a roughly white signal of unit power.

#%% (5) Microsoft
uM = X[:,5];
thM, _, _, _ = garchfit(uM, 0);
print('persistence  MSFT %.4f   JPM %.4f' % (thM[1]+thM[2], thJn[1]+thJn[2]));
# Microsoft is better damped than JPM, disturbances settle in about half the time.

#%% (6)
# not done, would need a second filter for APARCH

#%% (7)
thD, _, _, oD = garchfit(uJ/100, 0);
print('percent: ok=%d nfev=%d omega=%.4e alpha=%.4f beta=%.4f' % (oJn.success, oJn.nfev, *thJn));
print('decimal: ok=%d nfev=%d omega=%.4e alpha=%.4f beta=%.4f' % (oD.success, oD.nfev, *thD));
print('omega ratio %.0f' % (thJn[0]/thD[0]));
# omega scales with the square of the input gain (1e4), the other two are dimensionless.
# In decimals the unknowns span five orders of magnitude so the solver has a harder job.
