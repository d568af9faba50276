# %% WEEK 10  VaR BACKTEST
# ported from my MATLAB script (control engineering background).
# Everything is in PERCENT. Thresholds are kept NEGATIVE, so a hit is r < q.
from numpy import *
from numpy.lib.stride_tricks import sliding_window_view as buffer
from scipy.signal import lfilter
from scipy.special import erfinv, gammaincc
from matplotlib.pyplot import figure, plot, legend, xlabel, ylabel, title, grid, show
from arch import arch_model
from timeit import default_timer as clock

D = genfromtxt('Returns.csv', delimiter=',', names=True, dtype=None, encoding='utf8');
N = 5000; W = 1000; P = 0.01;
r = 100*D['MCD'][-N:];
tt = D['date'][-N:].astype('datetime64[D]');
z = sqrt(2)*erfinv(2*P-1);          # norminv(P)


def iir1(u, pole, x0):
    # x(k) = pole*x(k-1) + u(k),  x(-1) = x0
    return lfilter([1], [1, -pole], u, zi=[pole*x0])[0]

def qhs(x, L):
    S = sort(buffer(x[:-1], L), axis=1);
    return S[-(N-W):, int(L*P)-1]

def qewma(x, lam):
    h = iir1((1-lam)*x[30:-1]**2, lam, mean(x[:30]**2));
    return z*sqrt(h[-(N-W):])

def ident(x):
    f = arch_model(x, mean='Zero', p=1, q=1, rescale=False).fit(disp='off');
    return f.params.values, f.conditional_volatility**2

def qgarch(x):
    th, h = ident(x[:W]);
    return z*sqrt(iir1(th[0] + th[1]*x[W-1:-1]**2, th[2], h[-1]))

def disp(names, x, Q):
    H = x[W:, newaxis] < Q;
    n = H.shape[0]; k = H.sum(0);
    LR = 2*(k*log(k/n/P) + (n-k)*log((1-k/n)/(1-P)));
    print('%-12s %5s %8s %7s %8s %8s' % ('', 'hits', 'rate %', 'ratio', 'LR', 'pval'))
    for i in range(len(names)):
        print('%-12s %5d %8.3f %7.3f %8.3f %8.4f' % (names[i], k[i], 100*k[i]/n, k[i]/n/P, LR[i], gammaincc(.5, LR[i]/2)))
    print()
    return H

# %% MCD
nm = ['HS', 'EWMA', 'GARCH'];
Q = c_[qhs(r, W), qewma(r, .94), qgarch(r)];
print('MCD'); H = disp(nm, r, Q);

figure(1); plot(tt, r, 'k', lw=.3); plot(tt[W:], Q, lw=.8); grid(True);
legend(['r'] + nm); xlabel('t'); ylabel('%'); title('MCD, 1% thresholds'); show();

# %% (1)
r2 = 100*D['JPM'][-N:];
Q2 = c_[qhs(r2, W), qewma(r2, .94), qgarch(r2)];
print('JPM'); disp(nm, r2, Q2);
# HS about equal on the two. EWMA 85 vs 78, GARCH 69 vs 51 -> only HS survives on JPM.

# %% (2)
# ratio < 1 is too much safety margin, ratio > 1 is not enough. So HS (0.95) very slightly
# overestimates risk, GARCH (1.275) underestimates, EWMA (1.95) underestimates by a lot.

# %% (3)
# H0: the exceedance probability is equal to the design value of 1 percent.
# H1: it is off the design value, in either direction.

# %% (4)
q500 = qhs(r, 500);
disp(['HS L=1000', 'HS L=500'], r, c_[Q[:, 0], q500]);
print('std of threshold: %.3f  %.3f\n' % (std(Q[:, 0]), std(q500)))
# HS is a rank-order filter. Halving its length halves the time a spike is held and lets more
# noise through (5th smallest instead of 10th). Hit count barely moves, 38 -> 42.

# %% (5)
lams = [.90, .94, .97];
QL = column_stack([qewma(r, l) for l in lams]);
disp(['lam=%.2f' % l for l in lams], r, QL);
# First-order low-pass with time constant 1/(1-lam) = 10, 17, 33 days. Wider bandwidth gives a faster
# step response but more ripple, and the hits come in the troughs of the ripple. So 0.90 is worst.

# %% (6)
tic = clock();
M = 20; qr = zeros(N-W);
for k in range(W, N, M):
    th, h = ident(r[k+M-W:k+M]);         # slide the 1000-sample frame on by one hop
    qr[k-W:k-W+M] = z*sqrt(h[-M:]);      # filter output over this hop
toc = clock() - tic;
disp(['fixed', 'refit/20'], r, c_[Q[:, 2], qr]);
print('Elapsed time is %.2f seconds.\n' % toc)
# Adaptive version is 200 identifications instead of one, still only seconds. It gives no improvement
# on the hit count, so the error is in the Gaussian noise assumption and not in parameter drift.

# %% (7)
for i in range(3):
    a = H[:-1, i].astype(int); b = H[1:, i].astype(int);
    C = zeros((2, 2)); add.at(C, (a, b), 1);
    A = C/C.sum(1, keepdims=True);       # Markov transition matrix
    A0 = C.sum(0)/C.sum();
    LRi = 2*sum(C*log(A/A0));
    print('%-6s n00=%d n01=%d n10=%d n11=%d  LR=%.3f  p=%.4f' % (nm[i], *C.ravel(), LRi, gammaincc(.5, LRi/2)))
# All p > 0.05 (HS only just). Coverage measures the DC component of the hit signal and nothing else.
# A burst and an even pulse train can have the same duty cycle with completely different autocorrelation.
